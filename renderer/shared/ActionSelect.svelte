<!-- @component A drop-down of actions. It is a native select, so the keyboard works as everywhere else. -->
<script lang="ts">
  const { label, actions }: { label: string; actions: { label: string; run(): void }[] } = $props();

  function choose({ currentTarget: select }: Event & { currentTarget: HTMLSelectElement }): void {
    const action = actions[select.selectedIndex - 1];
    select.selectedIndex = 0;
    action.run();
  }
</script>

<select aria-label={label} onchange={choose}>
  <option hidden>{label}</option>
  {#each actions as action, index (index)}<option>{action.label}</option>{/each}
</select>

<style>
  select {
    flex: none;
    field-sizing: content;
  }
</style>
