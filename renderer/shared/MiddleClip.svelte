<!-- @component One line that shortens in the middle, since keys and paths differ at their ends. -->
<script lang="ts">
  const { text, tail = 10 }: { text: string; tail?: number } = $props();
  const letters = $derived([...text]);
</script>

<span class="whole" title={text}>
  <span class="clip">{letters.slice(0, -tail).join('')}</span>{letters.slice(-tail).join('')}
</span>

<style>
  .whole {
    display: flex;
    min-width: 0;
    overflow: hidden;
  }
  .whole,
  .clip {
    white-space: pre;
  }
</style>
