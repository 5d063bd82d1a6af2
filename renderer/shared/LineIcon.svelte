<!-- @component A small icon, drawn as one path on a grid of 16. Without a shape it is a file. -->
<script lang="ts">
  const FILE = 'M3.5 1.5h6l3 3v10h-9zM9.5 1.5v3h3';

  const { shape = FILE, isAccented = false }: { shape?: string; isAccented?: boolean } = $props();
</script>

<svg class={{ isAccented }} viewBox="0 0 16 16" aria-hidden="true"><path d={shape} /></svg>

<style>
  svg {
    flex: none;
    width: 14px;
    height: 14px;
    fill: none;
    stroke: var(--muted);
    stroke-width: 1.2;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  .isAccented {
    fill: color-mix(in srgb, var(--accent) 20%, transparent);
    stroke: var(--accent);
  }
</style>
