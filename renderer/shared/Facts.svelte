<!-- @component Labels and values. -->
<script lang="ts">
  const { facts }: { facts: readonly (readonly [string, string])[] } = $props();
</script>

<dl class="small">
  {#each facts as [label, value], index (index)}
    <dt class="muted">{label}</dt>
    <dd>{value}</dd>
  {/each}
</dl>

<style>
  dl {
    display: grid;
    grid-template-columns: fit-content(40%) minmax(0, 1fr);
    gap: 8px 16px;
  }
  dd {
    overflow-wrap: anywhere;
    white-space: pre-line;
  }
</style>
