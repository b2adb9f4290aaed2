// The frame around the views. The address's fragment names the view, as in #course/3.
import { render, type VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { call, connect, problemOf, type Info, type Transport } from "./data/api";
import { entities, sum, whole } from "./data/format";
import { setReservedWords } from "./data/sql";
import { World } from "./data/world";
import { useSession } from "./hooks";
import { Inspector } from "./parts/inspector";
import { NoticeBar, QuestionDialog, RunningBadge } from "./parts/messages";
import { WorldSession } from "./parts/session";
import { Icon, ProblemNote, type IconName } from "./parts/widgets";
import { openFile } from "./state/files";
import { inspected, reporting } from "./state/page";
import { useStore } from "./state/store";
import "./styles/base.css";
import "./styles/parts.css";
import "./styles/views.css";
import { ArchetypesView } from "./views/archetypes";
import { CourseView } from "./views/course";
import { ExamplesView, type Example } from "./views/examples";
import { FilesView } from "./views/files";
import { LayoutsView } from "./views/layouts";
import { LinkView } from "./views/link";
import { NormalFormsView } from "./views/normal_forms";
import { QueryView } from "./views/query";
import { SystemsView } from "./views/systems";
import { WorldView } from "./views/world";

interface View {
  id: string;
  title: string;
  /** Without one it is not in the navigation. */
  icon?: IconName;
  show: (detail: string) => VNode;
}

/** Only the playground has examples. The first view is the one that opens. */
function viewsFor(examples?: Example[]): View[] {
  const isServed = !examples;
  const listed = (id: IconName, title: string, show: View["show"]): View => ({
    id,
    title,
    icon: id,
    show,
  });
  return [
    ...(examples
      ? [listed("examples", "Examples", () => <ExamplesView examples={examples} />)]
      : []),
    listed("query", "Query", () => <QueryView />),
    listed("archetypes", "Archetypes", () => <ArchetypesView />),
    listed("layouts", "Side by side", () => <LayoutsView />),
    listed("world", "World", () => <WorldView />),
    listed("systems", "Systems", () => <SystemsView />),
    listed("forms", "Normal forms", () => <NormalFormsView />),
    listed("course", "Course", (lesson) => <CourseView lesson={Number(lesson)} />),
    listed("files", "Files", () => <FilesView isServed={isServed} />),
    { id: "link", title: "Link", show: (it) => <LinkView detail={it} isServed={isServed} /> },
  ];
}

function useDroppedFiles(): void {
  const session = useRef(useSession());
  session.current = useSession();
  useEffect(() => {
    const take = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      const [file] = event.type === "drop" ? event.dataTransfer.files : [];
      if (file) reporting(openFile(session.current, file));
    };
    addEventListener("dragover", take, true);
    addEventListener("drop", take, true);
  }, []);
}

function Frame({ views }: { views: View[] }): VNode {
  const { catalog, world, info } = useSession();
  const entity = useStore(inspected);
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => ((inspected.value = undefined), setHash(location.hash));
    addEventListener("hashchange", follow);
    setHash(location.hash);
  }, []);
  useDroppedFiles();
  const [id, ...detail] = hash.slice(1).split("/");
  const current = views.find((view) => view.id === id) ?? views[0];
  useEffect(() => void (document.title = `${current?.title} · Entable`), [current]);
  return (
    <>
      <header class="top">
        <div class="brand" title={`Entable ${info.version}`}>
          <img src="icon.svg" alt="" />
          Entable
        </div>
        <nav>
          {views.map(
            (view) =>
              view.icon && (
                <a href={`#${view.id}`} aria-current={view === current ? "page" : undefined}>
                  <Icon name={view.icon} />
                  <span>{view.title}</span>
                </a>
              ),
          )}
        </nav>
        <div class="status">
          <RunningBadge />
          {id !== "course" && (
            <>
              <span>{entities(sum(catalog.archetypes.map((it) => it.entities)))}</span>
              <span>tick {whole(catalog.tick)}</span>
              {!world.writable && <span class="badge">read-only</span>}
            </>
          )}
        </div>
      </header>
      <NoticeBar />
      <div class="desk">
        <main class={`${current?.id}-view`}>{current?.show(detail.join("/"))}</main>
        {entity && <Inspector key={entity} entity={entity} />}
      </div>
      <QuestionDialog />
    </>
  );
}

export interface Edition {
  transport: Transport;
  examples?: Example[];
  /** Called before the page is drawn. */
  prepare?: () => Promise<void>;
}

export async function start({ transport, examples, prepare }: Edition): Promise<void> {
  try {
    connect(transport);
    const info = await call<Info>("info");
    setReservedWords(info.reserved);
    await prepare?.();
    document.body.replaceChildren();
    render(
      <WorldSession info={info} world={new World(info.writable)} live>
        <Frame views={viewsFor(examples)} />
      </WorldSession>,
      document.body,
    );
  } catch (error) {
    document.body.replaceChildren();
    render(<ProblemNote problem={problemOf(error)} />, document.body);
  }
}
