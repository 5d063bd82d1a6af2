<script lang="ts">
  import LineIcon from '../shared/LineIcon.svelte';

  const { kind }: { kind: string } = $props();

  const GRID = 'M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z';
  const BOXES = 'M1.5 2.5h9v7h-9zM6.5 6.5h8v7h-8z';
  const LINES = 'M2 3.5h12M2 6.5h12M2 9.5h12M2 12.5h7';
  const MATRIX = 'M4.5 2.5h-2v11h2M11.5 2.5h2v11h-2M6 6h1M9 6h1M6 10h1M9 10h1';
  const SHAPES: Record<string, string | undefined> = {
    dataset: GRID,
    features: BOXES,
    'image-db': BOXES,
    annotations: LINES,
    'text-db': LINES,
    vectors: MATRIX,
    arrays: MATRIX,
    map: 'M3 4h1v1H3zM6 2.5h1v1H6zM5.5 6.5h1v1h-1zM12 5h1v1h-1zM9 11h1v1H9zM12 9.5h1v1h-1zM12 13h1v1h-1zM3 12h1v1H3z',
    index: 'M11 7a4 4 0 1 1-8 0a4 4 0 1 1 8 0M10 10l4 4',
    plan: 'M2.5 2.5h5v3h-5zM2.5 5.5h8v4h-8zM2.5 9.5h11v4h-11z',
    package: 'M2.5 5.5l2-3h7l2 3v8h-11zM2.5 5.5h11M6.5 8.5h3',
    samples: 'M8 10V2M5 5l3-3l3 3M2.5 9v4.5h11V9',
  };
</script>

<LineIcon shape={SHAPES[kind]} />
