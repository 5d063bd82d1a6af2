<script lang="ts">
  const { label = 'Loading…' }: { label?: string } = $props();
</script>

<p class="muted" role="status">{label}</p>

<style>
  /* Nothing shows for work that is quick. */
  p {
    margin: auto;
    padding: 16px;
    animation: appear 200ms step-end;
  }
  @keyframes appear {
    from {
      visibility: hidden;
    }
  }
</style>
