// The frame around the views. The address's fragment names the view, as in #course/3.
import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { fetchInfo, HostWorld, problemOf } from "./data/api";
import { entities, sum, whole } from "./data/format";
import { setReservedWords } from "./data/sql";
import { useSession } from "./hooks";
import { WorldSession } from "./parts/session";
import { Icon, ProblemNote, type IconName } from "./parts/widgets";
import "./styles/base.css";
import "./styles/parts.css";
import "./styles/views.css";
import { ArchetypesView } from "./views/archetypes";
import { CourseView } from "./views/course";
import { LayoutsView } from "./views/layouts";
import { NormalFormsView } from "./views/normal_forms";
import { QueryView, startingQuery, type Draft } from "./views/query";
import { SystemsView } from "./views/systems";
import { WorldView } from "./views/world";

interface View {
  id: IconName;
  title: string;
  show: (draft: Draft, detail?: string) => VNode;
}

const QUERY: View = { id: "query", title: "Query", show: (draft) => <QueryView {...draft} /> };
const VIEWS: View[] = [
  QUERY,
  { id: "archetypes", title: "Archetypes", show: (draft) => <ArchetypesView {...draft} /> },
  { id: "layouts", title: "Side by side", show: () => <LayoutsView /> },
  { id: "world", title: "World", show: () => <WorldView /> },
  { id: "systems", title: "Systems", show: () => <SystemsView /> },
  { id: "forms", title: "Normal forms", show: () => <NormalFormsView /> },
  { id: "course", title: "Course", show: (_, lesson) => <CourseView lesson={Number(lesson)} /> },
];

function Frame({ sql, onChange }: Partial<Draft> & Pick<Draft, "onChange">): VNode {
  const { catalog, world, info } = useSession();
  const [hash, setHash] = useState(location.hash);
  const [starting] = useState(() => startingQuery(catalog));
  useEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  const [id, detail] = hash.slice(1).split("/");
  const current = VIEWS.find((view) => view.id === id) ?? QUERY;
  return (
    <>
      <header class="top">
        <div class="brand" title={`Entable ${info.version}`}>
          <img src="icon.svg" alt="" />
          Entable
        </div>
        <nav>
          {VIEWS.map((view) => (
            <a href={`#${view.id}`} aria-current={view === current ? "page" : undefined}>
              <Icon name={view.id} />
              <span>{view.title}</span>
            </a>
          ))}
        </nav>
        <div class="status">
          <span>{entities(sum(catalog.archetypes.map((it) => it.entities)))}</span>
          <span>tick {whole(catalog.tick)}</span>
          {!world.writable && <span class="badge">read-only</span>}
        </div>
      </header>
      <main class={`${current.id}-view`}>
        {current.show({ sql: sql ?? starting, onChange }, detail)}
      </main>
    </>
  );
}

async function start(): Promise<void> {
  const info = await fetchInfo();
  setReservedWords(info.reserved);
  const world = new HostWorld(info.writable);
  function App(): VNode {
    const [sql, setSql] = useState<string>();
    const edit = (text: string): void => {
      setSql(text);
      location.hash = QUERY.id;
    };
    return (
      <WorldSession info={info} world={world} edit={edit} live>
        <Frame sql={sql} onChange={setSql} />
      </WorldSession>
    );
  }
  render(<App />, document.body);
}

start().catch((error: unknown) =>
  render(<ProblemNote problem={problemOf(error)} />, document.body),
);
