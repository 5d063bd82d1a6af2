/** What UNITER's pre-training configs use, and the box count of its fixed mode. */
export const USUAL_TOKEN_BUDGET = 10240;
export const USUAL_BOX_COUNT = 36;
