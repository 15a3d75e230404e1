// The view that answers each command, for the verbs whose answer the page reads.

import type * as Api from "./generated";

interface Answers {
  activity: Api.ActivityPage;
  add_project: Api.ProjectView;
  bug_report: string;
  clear: Api.LinkView[];
  compose: Api.MessageView[];
  connect: Api.LinkView;
  consent: string[];
  conversation: Api.Conversation;
  diagnose: Api.Diagnosis;
  editor: Api.Editor;
  last_screen: Api.LastScreen;
  models: string[] | null;
  pair: Api.Pairing;
  relink: Api.LinkView[];
  remove: Api.Removed;
  restart: Api.Restarted;
  resume: Api.Resumed;
  set_editing: Api.MessageView;
  show: Api.MessageView;
  skill: Api.SkillCopy[];
  status: Api.MessageView;
  troubles: Api.Trouble[];
}

export type Answer<C> = C extends { person: infer Verb } | { anyone: infer Verb }
  ? AnswerTo<Verb extends string ? Verb : keyof Verb>
  : unknown;

type AnswerTo<Name> = Name extends keyof Answers ? Answers[Name] : unknown;
