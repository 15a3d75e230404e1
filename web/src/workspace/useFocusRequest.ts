import { useEffect } from "react";
import { useView, type FocusRequest } from "./view";

/** Calls `take` once for each such request, when this component can serve it and no dialog is up. */
export function useFocusRequest(request: FocusRequest, canServe: boolean, take: () => void): void {
  const isAsked = useView((view) => view.focusRequest === request && view.dialog === null);
  useEffect(() => {
    if (!isAsked || !canServe) return;
    useView.setState({ focusRequest: null });
    take();
  }, [isAsked, canServe, take]);
}
