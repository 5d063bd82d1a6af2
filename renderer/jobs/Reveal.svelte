<!-- @component Gets at a result outside Boxwood: in the file manager, or from a server as a download. -->
<script lang="ts">
  import { Loader } from '../shared/loader.svelte.ts';
  import { call } from '../state/bridge.ts';
  import { downloadFrom, isRemote, revealAction } from '../state/system.ts';
  import { workbench } from '../state/workbench.svelte.ts';

  const { path, quiet = true }: { path: string; quiet?: boolean } = $props();

  const asked = $derived(path);
  const kinds = new Loader(() => (isRemote ? call('files.kinds', { paths: [asked] }) : undefined));
  const kind = $derived(kinds.value?.[0]);
  const action = $derived(
    kind === 'folder'
      ? { label: 'Download files…', run: () => downloadFrom(path) }
      : revealAction(path, kind === 'file'),
  );
</script>

{#if action}<button type="button" class={{ quiet }} onclick={() => workbench.perform(action)}>
    {action.label}
  </button>{/if}
