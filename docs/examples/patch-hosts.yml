# Usage: ansible-playbook patch-hosts.yml -e rollout=firmware
- name: Patch each host that the rollout hands over
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read the rollout's hosts
      ansible.builtin.command: oc get hostrollout/{{ rollout }} -o jsonpath={.status.hosts}
      register: selected
      changed_when: false

    # No host is handed over twice, so one try for each is enough.
    - name: Patch the next host
      ansible.builtin.include_tasks: patch-next-host.yml
      loop: '{{ selected.stdout | from_json }}'
      loop_control: { label: next }

    - name: Wait for the last host to be back
      ansible.builtin.command: oc wait hostrollout/{{ rollout }} --for=condition=Completed --timeout=1h
      changed_when: false
