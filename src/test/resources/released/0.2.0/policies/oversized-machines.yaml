# Machines that are larger than their work needs. Like every shipped policy, this one only observes.
# The console shows each machine's past demand against the size that is proposed for it.
policies:
  # 35 days take in a month's end. A resize restarts the machine, so it waits until the machine is stopped or idle.
  # With mode: enforce, a machine that costs at most 50 a month, in the reporting currency, is resized without approval.
  - name: oversized-machines
    kinds: [azure.vm, oci.instance]
    when:
      oversized: {over: 35d}
    action: resize
    approve-above: 50
