<!-- @component Chooses the steps to save as a recipe. -->
<script lang="ts">
  import { counted } from '../../core/base/wording.ts';
  import { pathsOf } from '../../core/workbench/lineage.ts';
  import type { HistoryStep } from '../../core/workbench/model.ts';
  import Dialog from '../shared/Dialog.svelte';
  import MiddleClip from '../shared/MiddleClip.svelte';
  import { call } from '../state/bridge.ts';
  import { pickPaths } from '../state/system.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { commandOf, titleOf } from './job-actions.ts';

  const { steps, onclose }: { steps: HistoryStep[]; onclose(): void } = $props();

  /** A command that ran twice is one step. */
  const offered = $derived.by(() => {
    const commands = steps.map((step) => commandOf({ ...step, input: { ...step.input, force: undefined } }));
    return steps.filter((_, index) => commands.indexOf(commands[index]) === index);
  });
  const dropped = $state<boolean[]>([]);
  const chosen = $derived(offered.filter((_, index) => !dropped[index]));

  async function save(): Promise<void> {
    // Beside the data, since its paths are relative.
    const [file] = await pickPaths({ pick: 'new-file', title: 'Save the recipe', name: 'recipe.json' });
    if (!file) return;
    await call('files.saveRecipe', { path: file, steps: $state.snapshot(chosen) });
    workbench.announce(`Saved ${file.split('/').at(-1)}`);
    onclose();
  }
</script>

<Dialog label="Save as recipe" width={640} {onclose}>
  <h2>Save as recipe</h2>
  <p class="muted">“Run recipe” replays these steps into a folder beside the recipe.</p>
  <ol>
    {#each offered as step, index (index)}
      {const [path = ''] = $derived([
        ...pathsOf(step, workbench.operations, 'output'),
        ...pathsOf(step, workbench.operations, 'input'),
      ])}
      <li>
        <label class="row" title={commandOf(step)}>
          <input type="checkbox" bind:checked={() => !dropped[index], (kept) => (dropped[index] = !kept)} />
          <span class="clip title">{titleOf(step)}</span>
          <span class="grow mono muted"><MiddleClip text={path} tail={24} /></span>
        </label>
      </li>
    {/each}
  </ol>
  <div class="row">
    <span class="grow muted">{counted(chosen.length, 'step')}</span>
    <button onclick={onclose}>Cancel</button>
    <button class="primary" disabled={chosen.length === 0} onclick={save}>Save…</button>
  </div>
</Dialog>

<style>
  ol {
    max-height: 280px;
    overflow: auto;
  }
  label {
    height: var(--control-height);
  }
  .title {
    flex: 0 0 160px;
  }
</style>
