<!-- @component A finding's weight, as an icon and words. -->
<script lang="ts">
  const { level, text }: { level: 'ok' | 'warning' | 'error'; text: string } = $props();

  const LOOKS = { ok: ['✓', 'ok'], warning: ['!', 'warn'], error: ['✕', 'danger'] };
</script>

<span style:color="var(--{LOOKS[level][1]})">{LOOKS[level][0]} {text}</span>

<style>
  span {
    flex: none;
    font-weight: 600;
  }
</style>
