<script lang="ts">
  const SHAPES = {
    folder: 'M1.5 3.5h4.5l1.5 2h7v8h-13z',
    file: 'M3.5 1.5h6l3 3v10h-9zM9.5 1.5v3h3',
    unusable: 'M14 8A6 6 0 1 1 2 8a6 6 0 1 1 12 0M4 12l8-8',
    home: 'M1.5 8L8 2l6.5 6M3.5 7v7h9V7',
    working: 'M1.5 2.5h13v11h-13zM4 6l2.5 2L4 10M8 10.5h3.5',
  };

  const { kind }: { kind: keyof typeof SHAPES } = $props();
</script>

<svg class={kind} viewBox="0 0 16 16" aria-hidden="true"><path d={SHAPES[kind]} /></svg>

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
  .folder {
    fill: color-mix(in srgb, var(--accent) 20%, transparent);
    stroke: var(--accent);
  }
</style>
