---
- name: Deploy as an operator would
  hosts: localhost
  gather_facts: false
  vars:
    logs: "{{ checkout }}/.cache/e2e"
    # As talkative as an operator makes it, so that the tests can search the output for secrets.
    settings:
      - --unset=ANSIBLE_CONFIG
      - --unset=ANSIBLE_FORCE_COLOR
      - ANSIBLE_DISPLAY_SKIPPED_HOSTS=true
      - ANSIBLE_LOG_PATH={{ logs }}/deploy.log
      - ANSIBLE_STRATEGY={{ lookup('ansible.builtin.env', 'STRATEGY') or 'linear' }}
    options: [-i, "{{ hosts_folder }}", -v, --diff, -e, "@molecule/shared/vars/e2e.yml"]
    deploy: "{{ ['ansible-playbook', 'playbooks/cluster.yml'] + options }}"
  tasks:
    - name: Make an empty folder for the logs
      ansible.builtin.file:
        path: "{{ logs }}"
        state: "{{ item }}"
        mode: "0700"
      loop: [absent, directory]

    - name: Run cluster.yml, which takes ten minutes or more; follow it in .cache/e2e/deploy.out
      ansible.builtin.shell:
        cmd: >-
          {{ (as_controller + ['env'] + settings + deploy) | map('quote') | join(' ') }} >{{ logs | quote }}/deploy.out 2>&1
          || { tail -c 30000 {{ logs | quote }}/deploy.out; exit 1; }
        chdir: "{{ checkout }}"
      changed_when: true
