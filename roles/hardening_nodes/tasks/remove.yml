---
- name: See what is still installed
  ansible.builtin.stat:
    path: "{{ item.serves }}"
    get_attributes: false
    get_checksum: false
    get_mime: false
  loop: "{{ _hardening_nodes_additions }}"
  register: _hardening_nodes_served
  timeout: 120

- name: Remove the units and drop-ins that serve nothing
  ansible.builtin.file:
    path: "{{ _hardening_nodes_units }}/{{ item }}"
    state: absent
  loop: "{{ _hardening_nodes_served.results | rejectattr('stat.exists') | map(attribute='item.units') | flatten }}"
  register: _hardening_nodes_removed
  timeout: 120

# A timer whose unit is gone stops itself.
- name: Let systemd forget them  # noqa: no-handler
  ansible.builtin.systemd_service:
    daemon_reload: true
  when: _hardening_nodes_removed is changed
  timeout: 120
