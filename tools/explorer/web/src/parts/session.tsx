// Gives its children a world, and its catalogue, kept fresh.
import type { ComponentChildren, VNode } from "preact";
import type { Info } from "../data/api";
import { loadCatalog } from "../data/catalog";
import type { World } from "../data/world";
import { SessionContext, useLoad } from "../hooks";
import { revision as revisions } from "../state/page";
import { useStore } from "../state/store";
import { ProblemNote } from "./widgets";

interface SessionProps {
  info: Info;
  world: World;
  /** Whether others change the world too. */
  live?: boolean;
  children: ComponentChildren;
}

export function WorldSession({ info, world, live, children }: SessionProps): VNode {
  const revision = useStore(revisions);
  const { value: catalog, problem } = useLoad(() => loadCatalog(world), [world, revision], {
    every: live ? 1000 : undefined,
  });
  if (!catalog) return <ProblemNote problem={problem} />;
  return (
    <SessionContext.Provider value={{ info, world, catalog, revision }}>
      {children}
      {live && problem && (
        <div class="toast">
          <ProblemNote problem={problem} />
        </div>
      )}
    </SessionContext.Provider>
  );
}
