// Gives its children a world: the catalogue, kept fresh, and the inspector.
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Info, World } from "../data/api";
import { loadCatalog } from "../data/catalog";
import { SessionContext, useLoad } from "../hooks";
import { Inspector } from "./inspector";
import { ProblemNote } from "./widgets";

interface SessionProps {
  info: Info;
  world: World;
  /** Whether others change the world too. */
  live?: boolean;
  edit: (sql: string) => void;
  children: ComponentChildren;
}

export function WorldSession({ info, world, live, edit, children }: SessionProps): VNode {
  const [revision, setRevision] = useState(0);
  const [entity, inspect] = useState<string>();
  const { value: catalog, problem } = useLoad(() => loadCatalog(world), [world, revision], {
    every: live ? 1000 : undefined,
  });
  if (!catalog) return <ProblemNote problem={problem} />;
  const refresh = (): void => setRevision((count) => count + 1);
  return (
    <SessionContext.Provider value={{ info, world, catalog, revision, refresh, inspect, edit }}>
      {children}
      {entity && <Inspector entity={entity} onClose={() => inspect(undefined)} />}
      {live && problem && (
        <div class="toast">
          <ProblemNote problem={problem} />
        </div>
      )}
    </SessionContext.Provider>
  );
}
