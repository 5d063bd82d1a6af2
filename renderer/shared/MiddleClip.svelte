<!-- @component One line that shortens in the middle, since keys and paths differ at their ends. -->
<script lang="ts">
  const { text, tail = 10 }: { text: string; tail?: number } = $props();
  const letters = $derived([...text]);
</script>

<span class="whole" title={text}>
  <span class="clip" aria-hidden="true">{letters.slice(0, -tail).join('')}</span><span aria-hidden="true">
    {letters.slice(-tail).join('')}
  </span>
</span>

<style>
  .whole {
    position: relative;
    display: flex;
    min-width: 0;
    overflow: hidden;
  }
  /* A screen reader would take the two parts for two words. It gets the text in one piece, which is never drawn or copied. */
  .whole::before {
    position: absolute;
    clip-path: inset(50%);
    content: attr(title);
  }
  .whole,
  .clip {
    white-space: pre;
  }
</style>
