<!-- @component A shell command. A line never ends inside a flag, which would then read as another. -->
<script lang="ts">
  const { command }: { command: string } = $props();
</script>

<code>
  {#each command.split(/(?<= )(--?[a-z][\w-]*)/) as part, index (index)}<span class={{ flag: index % 2 }}>
      {part}
    </span>{/each}
</code>

<style>
  .flag {
    white-space: nowrap;
  }
</style>
