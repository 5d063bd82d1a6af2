<!-- @component The edge of a pane, which resizes it by drag or by arrow keys. It takes no room. -->
<script lang="ts">
  interface Props {
    label: string;
    size: number;
    min: number;
    max: number;
    /** Where the pane lies, seen from this edge. */
    pane: 'left' | 'right' | 'below';
  }
  let { label, size = $bindable(), min, max, pane }: Props = $props();

  const STEP_PX = 16;
  const sign = $derived(pane === 'left' ? 1 : -1);
  let origin = 0;

  function along({ clientX, clientY }: PointerEvent): number {
    return sign * (pane === 'below' ? clientY : clientX);
  }

  function resize(wanted: number): void {
    size = Math.round(Math.max(min, Math.min(max, wanted)));
  }

  function onpointerdown(event: PointerEvent & { currentTarget: Element }): void {
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
    origin = along(event) - size;
  }

  function onpointermove(event: PointerEvent & { currentTarget: Element }): void {
    if (event.currentTarget.hasPointerCapture(event.pointerId)) resize(along(event) - origin);
  }

  function onkeydown({ key }: KeyboardEvent): void {
    const direction = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[key];
    if (direction) resize(size + sign * direction * STEP_PX);
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions (a separator with a value is a control) -->
<div
  role="separator"
  tabindex="0"
  aria-label={label}
  aria-orientation={pane === 'below' ? 'horizontal' : 'vertical'}
  aria-valuenow={size}
  aria-valuemin={min}
  aria-valuemax={max}
  {onpointerdown}
  {onpointermove}
  {onkeydown}
></div>

<style>
  div {
    position: relative;
    z-index: 1;
    flex: 0 0 6px;
    margin: 0 -3px;
    cursor: col-resize;
  }
  [aria-orientation='horizontal'] {
    margin: -3px 0;
    cursor: row-resize;
  }
  div:hover {
    background: color-mix(in srgb, var(--accent) 40%, transparent);
  }
</style>
