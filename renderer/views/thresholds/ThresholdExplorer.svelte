<!-- @component Sliders for the box rule. The boxes, the histogram and the size follow each move. -->
<script lang="ts">
  import { untrack, type ComponentProps, type Snippet } from 'svelte';
  import { counted, formatCount } from '../../../core/base/wording.ts';
  import { DEFAULT_RULE, describeRule, sameRule, type BoxRule } from '../../../core/data/images/variants.ts';
  import type { ThresholdSample } from '../../../core/tools/browsing/threshold-sample.ts';
  import { isActive, photosOf, type CatalogItem } from '../../../core/workbench/model.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import Histogram from '../../shared/Histogram.svelte';
  import { call } from '../../state/bridge.ts';
  import { offerCommands } from '../../state/commands.svelte.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { ClassNames } from '../photos/class-names.svelte.ts';
  import BuildOutcome from './BuildOutcome.svelte';
  import EncodingComparison from './EncodingComparison.svelte';
  import { Estimates, factsOf, flagsOf } from './estimates.svelte.ts';
  import PinnedRules from './PinnedRules.svelte';
  import PreviewTiles from './PreviewTiles.svelte';
  import RuleSliders from './RuleSliders.svelte';

  interface Props {
    item: CatalogItem;
    sample: ThresholdSample;
    start?: BoxRule;
    /** The folder of variants. Without one, the first build gets a new folder and the later ones join it. */
    root?: string;
    modes?: Snippet;
    about?: Snippet;
    frame: Partial<ComponentProps<typeof DatasetFrame>>;
  }
  const { item, sample, start, root, modes, about, frame }: Props = $props();

  const MOST_PINS = 2;
  const { ends } = $derived(sample.table);
  const mostBoxes = $derived(ends.reduce((most, end, image) => Math.max(most, end - (ends[image - 1] ?? 0)), 1));
  const hasConfidences = $derived(sample.previews.some(({ confidences }) => confidences));

  const view = untrack(() =>
    viewState<{ rule: BoxRule; pins: BoxRule[]; compress: boolean; out?: string; built?: number }>(
      {
        rule: start ?? (hasConfidences ? DEFAULT_RULE : { mode: 'all' }),
        pins: [],
        compress: false,
        out: undefined,
        built: undefined,
      },
      { undoable: ['rule', 'pins'] },
    ),
  );
  const estimates = untrack(() => new Estimates(sample, item.count, () => [view.rule, ...view.pins]));
  const estimate = $derived(estimates.of(view.rule));
  const pinned = $derived(view.pins.map((rule) => ({ rule, estimate: estimates.of(rule) })));
  const other = $derived(pinned.findLast(({ rule }) => !sameRule(rule, view.rule)));
  const isPinned = $derived(view.pins.some((rule) => sameRule(rule, view.rule)));
  const isCut = $derived(sample.cutBy !== undefined && sample.cutBy.mode !== 'all');

  const classes = untrack(() => (item.kind === 'image-db' ? new ClassNames(item.path) : undefined));
  const operation = 'images build';
  const job = $derived(workbench.job(view.built));
  const input = $derived.by(() => {
    const { source, ...naming } = sample.origin;
    return { sources: [source], photos: photosOf(item), ...naming, ...flagsOf(view.rule), compress: view.compress };
  });

  async function build(): Promise<void> {
    const out = root ?? (view.out ??= (await call('jobs.suggestOutputs', { operation, input })).out);
    view.built = await call('jobs.submit', { operation, input: { ...input, out } });
  }

  function pin(): void {
    view.pins = [...view.pins, view.rule].slice(-MOST_PINS);
  }

  offerCommands(() => [
    { id: 'pin', title: 'Pin this setting', shortcut: 'P', disabled: isPinned ? 'It is pinned' : undefined, run: pin },
    { id: 'build-variant', title: 'Build this variant', run: build },
  ]);
</script>

<DatasetFrame {item} {...frame} main={{ label: 'Build this variant', disabled: job && isActive(job), run: build }}>
  <div class="toolbar">
    {@render modes?.()}
    <span class="grow"></span>
    <label class="row"><input type="checkbox" bind:checked={view.compress} />Compressed</label>
    <button class="quiet" onclick={() => navigation.openForm(operation, { ...input, out: root ?? view.out })}>
      Options…
    </button>
  </div>
  {#if job}<BuildOutcome {job} />{/if}
  <div class="scroller">
    <div class="controls">
      <RuleSliders {mostBoxes} {hasConfidences} bind:rule={view.rule} />
      <Histogram
        histogram={estimate.histogram}
        outline={other?.estimate.histogram}
        axis={[0, Math.max(mostBoxes, estimate.histogram.max)]}
        label="Boxes per image"
        unit="images"
        height={64}
      />
    </div>
    <dl aria-label="Estimate">
      {#each factsOf(view.rule, estimate) as [label, value] (label)}
        <div>
          <dt class="muted small">{label}</dt>
          <dd>{value}</dd>
        </div>
      {/each}
    </dl>
    <div class="toolbar small muted basis">
      <p class="grow">
        <span data-basis>
          {estimate.sampled
            ? `From the first ${formatCount(estimate.sampled)} of ${counted(item.count, 'image')}.`
            : `From all ${counted(estimate.count, 'image')}.`}
        </span>
        {#if workbench.scopeOf(item)?.where}The dataset’s filter does not apply to a variant.{/if}
        {#if sample.badImages > 0}Left out: {counted(sample.badImages, 'image')} that cannot be read.{/if}
        {#if other}The outline is pin {'AB'[pinned.indexOf(other)]}.{/if}
        {#if isCut && sample.cutBy}
          <span class="warn">
            ▲ This DB is already cut ({describeRule(sample.cutBy)}), so no setting brings boxes back.
          </span>
        {/if}
      </p>
      <button class="quiet" title="Pin this setting (P)" disabled={isPinned} onclick={pin}>Pin</button>
      {#if !sample.isWhole && !estimates.exact.value}
        <button class="quiet" onclick={() => (estimates.countsAll = !estimates.countsAll)}>
          {estimates.countsAll ? 'Stop counting' : 'Count them all'}
        </button>
      {/if}
    </div>
    {#if estimates.exact.error}<ErrorNote error={estimates.exact.error} />{/if}
    <PreviewTiles {item} previews={sample.previews} rule={view.rule} names={classes?.names ?? []} />
  </div>
  {#snippet overview()}
    <PinnedRules
      current={{ rule: view.rule, estimate }}
      {pinned}
      onuse={(rule) => (view.rule = rule)}
      onunpin={(index) => (view.pins = view.pins.toSpliced(index, 1))}
    />
    <EncodingComparison origin={sample.origin} rule={view.rule} />
    {@render about?.()}
  {/snippet}
</DatasetFrame>

<style>
  .scroller {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
    overflow: hidden auto;
    container-type: inline-size;
  }
  /* An enlarged preview needs the room, and the sliders stay. */
  .scroller:has(:global([data-large])) > :is(dl, .basis) {
    display: none;
  }
  .controls {
    display: grid;
    grid-template-columns: minmax(248px, 5fr) minmax(0, 6fr);
    gap: 16px;
    padding: 8px 16px 4px;
  }
  dl {
    display: flex;
    flex-wrap: wrap;
    justify-content: space-between;
    gap: 0 8px;
    padding: 0 16px;
  }
  dd {
    font: var(--font-section);
    white-space: nowrap;
  }
  .basis {
    min-height: 24px;
    padding-block: 0 4px;
  }
  @container (width < 560px) {
    dl {
      gap: 0 4px;
    }
    dt,
    dd {
      font-size: 11px;
      line-height: 16px;
    }
    dd {
      font-size: 12px;
    }
  }
  .warn {
    color: var(--warn);
  }
</style>
