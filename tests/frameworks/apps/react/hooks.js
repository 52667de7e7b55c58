import { useEffect, useState } from "react";
import { api } from "../shared.js";

export function useApi(path, token) {
  const [data, setData] = useState();
  useEffect(() => {
    if (path) api(path, { token }).then(setData);
  }, [path, token]);
  return data;
}
