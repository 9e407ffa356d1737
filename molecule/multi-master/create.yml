---
- name: Create the VMs
  hosts: localhost
  gather_facts: false
  vars:
    names: "{{ molecule_yml.platforms | map(attribute='name') }}"
  environment:
    SPRAYGUARD_CONTROL_PLANES: "{{ names | select('match', 'cp') | length }}"
    SPRAYGUARD_WORKERS: "{{ lookup('ansible.builtin.env', 'SPRAYGUARD_WORKERS') or names | select('match', 'w') | length }}"
  tasks:
    - name: Boot them from the Vagrantfile
      ansible.builtin.command:
        argv: [vagrant, up, --no-provision]
        chdir: "{{ checkout }}"
      changed_when: true

    - name: Ask how to reach them
      ansible.builtin.command:
        argv: [vagrant, ssh-config]
        chdir: "{{ checkout }}"
      changed_when: false
      register: ssh

    - name: Tell the driver, for `molecule login`
      vars:
        entry: '(?s)Host (\S+).*?HostName (\S+).*?User (\S+).*?Port (\d+).*?IdentityFile "?([^"\n]+)'
        fields: [instance, address, user, port, identity_file]
      ansible.builtin.copy:
        content: |
          {% for values in ssh.stdout | regex_findall(entry) %}
          - {{ dict(fields | zip(values)) | to_json }}
          {% endfor %}
        dest: "{{ molecule_instance_config }}"
        mode: "0600"
