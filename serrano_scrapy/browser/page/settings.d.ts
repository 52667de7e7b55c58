// scripts.py gives these their values.

export const API_NAME: string;
export const BARRIER_PATH: string;
export const NEWS_MARK: string;
export const SAME_ANSWER: string;
/** The Pragma of a reply whose body is still coming. */
export const OPEN_ANSWER: string;
/** How far the page's clock may run in one move. */
export const HORIZON_MS: number;
export const LOADS_IMAGES: boolean;
export const PAINTS: boolean;
