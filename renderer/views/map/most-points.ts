/** The window draws every vector up to this many. The command samples far fewer unless it is told otherwise. */
export const MOST_POINTS = 2_000_000;
