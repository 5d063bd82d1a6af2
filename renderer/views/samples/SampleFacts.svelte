<!-- @component All that a sample holds but its photos: what was found, texts or turns, boxes, fields, and last its id. -->
<script lang="ts">
  import { formatCount } from '../../../core/base/wording.ts';
  import type { WholeSample } from '../../../core/tools/browsing/sample-pages.ts';
  import TagChips from '../../selections/TagChips.svelte';
  import CopyButton from '../../shared/CopyButton.svelte';
  import Facts from '../../shared/Facts.svelte';
  import Section from '../../shared/Section.svelte';
  import { findingText, valueText } from './shown.ts';
  import { labelColours } from '../photos/boxes.svelte.ts';

  /** `lit` is the label under the pointer. */
  let { sample, lit = $bindable() }: { sample: WholeSample; lit?: string } = $props();

  const LONGEST_VALUE = 160;
  let showsAll = $state(false);

  const { finding, tags, texts } = $derived(sample);
  const labels = $derived(
    [...Map.groupBy(sample.boxes, ({ label }) => label)].sort((a, b) => b[1].length - a[1].length),
  );
  const fields = $derived(sample.fields.map(([name, value]) => [name, valueText(value), isEmpty(value)] as const));
  /** Without empty fields, and without those that only repeat a text or the id. */
  const brief = $derived(
    fields.filter(([, text, isMissing]) => !isMissing && text !== sample.id && text !== texts[0]?.text),
  );
  const hidesSome = $derived(
    brief.length < fields.length ||
      brief.some(([, text]) => text.length > LONGEST_VALUE) ||
      texts.some((text) => text.fields),
  );

  /** Such as a question's answers. The source's ids and its copy of the text say nothing new. */
  function ownFields(text: string, own: Record<string, unknown> = {}): [string, unknown][] {
    return Object.entries(own).filter(([name, value]) => showsAll || (value !== text && !/(^|_)id$/i.test(name)));
  }

  function isEmpty(value: unknown): boolean {
    return value === null || ['', '{}', '[]'].includes(valueText(value));
  }

  function clipped(text: string): string {
    return showsAll || text.length <= LONGEST_VALUE ? text : `${text.slice(0, LONGEST_VALUE)}…`;
  }
</script>

{#if finding || tags.length > 0}
  <div class="row marks">
    {#if finding}<strong class={['small', finding.kind]}>{findingText(finding)}</strong>{/if}
    <TagChips names={tags} />
  </div>
{/if}
{#if texts.length > 0}
  <section class="stack" aria-label={texts[0].role === undefined ? 'Texts' : 'Conversation'}>
    {#each texts as { text, role, fields: own }, index (index)}
      <div class={['text', { turn: role !== undefined, reply: role !== texts[0].role }]}>
        {#if role !== undefined}<h3>{role}</h3>{/if}
        <p>{text.trim() || '–'}</p>
        {#each ownFields(text, own) as [name, value] (name)}
          <p class="small"><span class="muted">{name}</span> {clipped(valueText(value))}</p>
        {/each}
      </div>
    {/each}
  </section>
{/if}
{#if labels.length > 0}
  <Section title="Boxes">
    <ul class="row marks small">
      {#each labels as [label, boxes] (label)}
        <li onpointerenter={() => (lit = label)} onpointerleave={() => (lit = undefined)}>
          <i style:background={labelColours(label).colour}></i>{label}
          {#if boxes.length > 1}<span class="muted">× {formatCount(boxes.length)}</span>{/if}
        </li>
      {/each}
    </ul>
  </Section>
{/if}
{#if fields.length > 0 || hidesSome}
  <Section title="Fields">
    <Facts facts={(showsAll ? fields : brief).map(([name, text]) => [name, clipped(text)])} />
    {#if hidesSome}
      <div class="links small">
        <button class="quiet" onclick={() => (showsAll = !showsAll)}>{showsAll ? 'Show less' : 'Show all'}</button>
      </div>
    {/if}
  </Section>
{/if}
<Section title="Id">
  <div class="row small"><span class="mono grow" data-id>{sample.id}</span><CopyButton text={sample.id} /></div>
  {#if sample.photos.length > 0}
    <details class="small">
      <summary>Files</summary>
      <pre>{sample.photos.join('\n')}</pre>
    </details>
  {/if}
</Section>

<style>
  .marks {
    flex-wrap: wrap;
    gap: 4px;
    overflow-wrap: anywhere;
  }
  strong {
    color: var(--danger);
  }
  .duplicate {
    color: var(--warn);
  }
  p {
    overflow-wrap: anywhere;
    white-space: pre-line;
  }
  .text:not(.turn) + .text {
    padding-top: 8px;
    border-top: 1px solid var(--line);
  }
  .turn {
    padding: 4px 8px;
    border-radius: var(--radius-floating);
    background: var(--hover);
  }
  .reply {
    background: var(--selected);
  }
  li {
    padding: 2px 6px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--raised);
  }
  i {
    display: inline-block;
    width: 8px;
    height: 8px;
    margin-right: 4px;
    outline: 1px solid var(--control);
  }
</style>
