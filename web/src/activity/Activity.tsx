// Activity: all that happened, to filter and search, with one conversation open beside it.

import { tabStore } from "../design/tabStore";
import { Tabs } from "../design/Tabs";
import type { Topic } from "../hub/generated";
import { useWorkspace } from "../hub/store";
import { NeedList } from "../messages/NeedList";
import { useView } from "../workspace/view";
import styles from "./Activity.module.css";
import { Conversation } from "./Conversation";
import { Feed } from "./Feed";
import { Search } from "./Search";

type Filter = "all" | "needs" | Extract<Topic, "link" | "message">;

const useQuery = tabStore<{ filter: Filter; search: string }>("activity", {
  filter: "all",
  search: "",
});

export function Activity() {
  const { filter, search } = useQuery();
  const needs = useWorkspace((workspace) => workspace.needs.length);
  const conversation = useView((view) => view.conversation);

  return (
    <div className={styles.activity}>
      <div className={styles.list}>
        <Tabs<Filter>
          label="Filter"
          tabs={[
            { id: "all", label: "All" },
            { id: "needs", label: "Needs you", count: needs },
            { id: "link", label: "Links" },
            { id: "message", label: "Messages" },
          ]}
          selected={filter}
          onChange={(filter) => useQuery.setState({ filter })}
          extra={
            filter !== "needs" && (
              <Search initial={search} onSearch={(search) => useQuery.setState({ search })} />
            )
          }
        >
          {filter === "needs" ? (
            <div className={styles.needs}>
              <NeedList />
            </div>
          ) : (
            <Feed key={filter} topic={filter === "all" ? null : filter} search={search} />
          )}
        </Tabs>
      </div>
      {conversation !== null && <Conversation key={conversation} id={conversation} />}
    </div>
  );
}
