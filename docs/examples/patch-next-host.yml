- name: Wait until a host is safe to power off, or the rollout is over
  ansible.builtin.command: oc wait hostrollout/{{ rollout }} --for=condition=HandedOver --timeout=168h -o json
  register: waited
  changed_when: false

- name: Patch that host
  vars:
    turns: "{{ (waited.stdout | from_json).status.hosts | selectattr('phase', 'eq', 'HandedOver') | list }}"
  when: turns | length > 0
  block:
    - name: Check the host's own verdict, a moment before its power is cut
      ansible.builtin.command: oc wait hostmaintenance/{{ turns[0].maintenance }} --for=condition=SafeToPowerOff --timeout=0
      changed_when: false

    # Put your own job here. It must return only after the host's last reboot.
    - name: Update the firmware
      ansible.builtin.command: update-firmware {{ turns[0].name }}

    - name: End the host's maintenance
      ansible.builtin.command:
        argv: [oc, patch, 'hostmaintenance/{{ turns[0].maintenance }}', --type=merge, '--patch={"spec":{"ended":true}}']

    - name: Wait until the rollout has seen that
      ansible.builtin.command:
        argv:
          - oc
          - wait
          - hostrollout/{{ rollout }}
          - --for=jsonpath={.status.hosts[?(@.name=="{{ turns[0].name }}")].endedAt}
          - --timeout=10m
      changed_when: false
