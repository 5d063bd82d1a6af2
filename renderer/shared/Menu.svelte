<!-- @component A button that opens a menu of grouped actions. Nothing runs until one is clicked, or chosen with Enter. -->
<script lang="ts" module>
  export interface MenuAction {
    label: string;
    /** Actions of one group stand together, under it as a heading. An empty one makes only a dividing line. */
    group?: string;
    /** Sets apart actions that have no group. */
    section?: number;
    isDangerous?: boolean;
    /** Its shortcut, as it is shown. */
    keys?: string;
    /** Why it cannot run now. */
    disabled?: string;
    /** For one of several choices: whether it is the chosen one. */
    checked?: boolean;
    run(): unknown;
  }
</script>

<script lang="ts">
  interface Props {
    label: string;
    /** What the button shows, if not the label. */
    text?: string;
    quiet?: boolean;
    /** It is one of a menu bar's, and opens to the right. */
    isInBar?: boolean;
    actions: MenuAction[];
  }
  const { label, text, quiet = false, isInBar = false, actions }: Props = $props();

  const MOST_IN_A_COLUMN = 30;

  const id = $props.id();
  const groups = $derived([...Map.groupBy(actions, ({ group, section }) => group ?? section)]);
  let menu = $state<HTMLElement>();
  let opener = $state<HTMLElement>();
  let isOpen = $state(false);

  /** For a right click on what the menu belongs to. */
  export function open(): void {
    menu?.showPopover({ source: opener });
  }

  export function isShown(): boolean {
    return isOpen;
  }

  const entries = (): HTMLElement[] => [...(menu?.querySelectorAll<HTMLElement>('button:enabled') ?? [])];

  function onkeydown(event: KeyboardEvent): void {
    const all = entries();
    const place = all.indexOf(document.activeElement as HTMLElement);
    const moves: Record<string, number> = { ArrowDown: place + 1, ArrowUp: place - 1, Home: 0, End: -1 };
    const typed = [...all.slice(place + 1), ...all].find(
      ({ textContent }) => textContent.trim()[0].toLowerCase() === event.key.toLowerCase(),
    );
    if (event.key === 'Tab' || event.key === 'Escape') close();
    else if (event.key in moves) all.at(moves[event.key] % all.length)?.focus();
    else typed?.focus();
    // The window's single keys must not act behind an open menu.
    event.stopPropagation();
    if (event.key in moves || event.key === 'Escape') event.preventDefault();
  }

  function close(): void {
    menu?.hidePopover();
    opener?.focus();
  }
</script>

<button
  type="button"
  class={{ quiet }}
  aria-label={label}
  aria-haspopup="menu"
  aria-expanded={isOpen}
  popovertarget={id}
  bind:this={opener}
  onkeydown={(event) => event.key === 'ArrowDown' && (event.preventDefault(), open())}
>
  {text ?? `${label} ▾`}
</button>
<div
  {id}
  class={{ bar: isInBar, long: isInBar && actions.length > MOST_IN_A_COLUMN }}
  role="menu"
  aria-label={label}
  tabindex="-1"
  popover
  bind:this={menu}
  onbeforetoggle={({ newState }) => (isOpen = newState === 'open')}
  ontoggle={() => isOpen && entries().at(0)?.focus()}
  {onkeydown}
>
  {#each isOpen ? groups : [] as [key, members] (key)}
    {const group = $derived(members[0].group)}
    <div role="group" aria-label={group || undefined}>
      {#if group}<p class="muted" aria-hidden="true">{group}</p>{/if}
      {#each members as { label, isDangerous, keys, disabled, checked, run }, index (index)}
        <button
          type="button"
          class={['plain', { dangerous: isDangerous }]}
          role={checked === undefined ? 'menuitem' : 'menuitemradio'}
          aria-checked={checked}
          disabled={disabled !== undefined}
          onclick={() => (close(), run())}
        >
          <span class="grow">{label}</span>
          {#if checked || keys}<span class="muted small" aria-hidden="true">{checked ? '✓' : keys}</span>{/if}
        </button>
      {/each}
    </div>
  {/each}
</div>

<style>
  [aria-haspopup] {
    flex: none;
  }
  [role='menu'] {
    min-width: 200px;
    max-width: 360px;
    max-height: 80vh;
    margin: 4px 0;
    padding: 0;
    border: 1px solid var(--line);
    border-radius: var(--radius-floating);
    background: var(--raised);
    color: var(--text);
    box-shadow: var(--shadow);
    inset: auto;
    position-area: bottom span-left;
    position-try-fallbacks:
      flip-inline,
      flip-block,
      flip-inline flip-block;
  }
  .bar {
    width: max-content;
    position-area: bottom span-right;
  }
  .long {
    max-width: 90vw;
    columns: 200px 3;
    column-gap: 0;
  }
  .bar.long > [role='group'] {
    border: 0;
    break-inside: avoid;
  }
  [role='group'] {
    padding: 4px;
  }
  [role='group'] + [role='group'] {
    border-top: 1px solid var(--line);
  }
  p {
    padding: 2px 8px;
    font: var(--font-badge);
  }
  [role='group'] > .plain {
    display: flex;
    align-items: center;
    gap: 24px;
    overflow-wrap: anywhere;
    width: 100%;
    min-height: 24px;
    padding: 2px 8px;
    outline: none;
  }
  [role='group'] > .plain:is(:hover, :focus) {
    background: var(--selected);
  }
  .dangerous {
    color: var(--danger);
  }
</style>
