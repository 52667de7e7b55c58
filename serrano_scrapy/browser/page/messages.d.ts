export interface Press { path: number[]; place: Record<string, number> }
export interface Take { outcome: number; withDom: boolean; imitable: boolean; readsFocus: boolean; press: Press | null; layout: boolean }
export interface RecordedReply { key: string; url: string; status: number; statusText: string; headers: [string, string][]; body: string }
export interface Download { url: string; name: string; type?: string; body?: string }
