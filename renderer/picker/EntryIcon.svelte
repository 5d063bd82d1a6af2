<script lang="ts">
  import LineIcon from '../shared/LineIcon.svelte';

  const SHAPES = {
    folder: 'M1.5 3.5h4.5l1.5 2h7v8h-13z',
    file: undefined,
    unusable: 'M14 8A6 6 0 1 1 2 8a6 6 0 1 1 12 0M4 12l8-8',
    home: 'M1.5 8L8 2l6.5 6M3.5 7v7h9V7',
    working: 'M1.5 2.5h13v11h-13zM4 6l2.5 2L4 10M8 10.5h3.5',
  };

  const { kind }: { kind: keyof typeof SHAPES } = $props();
</script>

<LineIcon shape={SHAPES[kind]} isAccented={kind === 'folder'} />
