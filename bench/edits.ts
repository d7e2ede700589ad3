// Sentences with three small edits each: a synonym, another number and a negation. A language model wrote them.

/** Each of the three brackets holds the original and its edit. */
const TEMPLATES = [
  "The [drug|medicine] is (|not )safe at {10|100} mg.",
  "The company will (|not )[buy|purchase] {40|14} aircraft next year.",
  "Police have (|not )[arrested|detained] {three|five} men in connection with the robbery.",
  "The meeting will (|not )[start|begin] at {9|11} in the morning.",
  "You should (|not )take {2|4} [tablets|pills] before going to bed.",
  "The bridge, built in {1932|1923}, was (|not )[repaired|mended] after the storm.",
  "Prices did (|not )[rise|increase] by {3.5|5.3} percent in the second quarter.",
  "[Children|Kids] under {12|16} are (|not )allowed to use the pool.",
  "The [doctor|physician] said that the patient may (|not )leave the hospital in {two|ten} days.",
  "This [film|movie] has (|not )been shown in {25|52} countries.",
  "The [shop|store] is (|not )open until {8|6} on Saturdays.",
  "We have (|not )[received|got] your payment of {250|520} euros.",
  "The government has (|not )[rejected|refused] a plan to spend 4 {million|billion} dollars on new schools.",
  "A [big|large] crowd of about {5,000|50,000} people did (|not )gather outside the parliament on Sunday evening.",
  "The battery will (|not )last for {18|8} hours under [normal|ordinary] conditions.",
  "Passengers must (|not )[show|present] their tickets at gate {7|17}.",
  "The court ruled that the {two|four} [firms|companies] had (|not )broken the law.",
  "Her [car|automobile] was (|not )parked on level {3|2}.",
  "The update does (|not )[fix|correct] {15|50} errors that users reported last month.",
  "Researchers [found|discovered] that {60|6} percent of the samples were (|not )contaminated.",
  "The river is (|not )expected to reach {4.2|2.4} metres, and residents are [worried|concerned] about their homes.",
  "He was (|not )[chosen|selected] for the national team in {2014|2018}.",
  "The contract may (|not )be [ended|terminated] with {30|90} days of notice.",
  "Do (|not )heat the oven to {180|280} degrees before you [put|place] the dish inside.",
  "According to the minister, who spoke to [reporters|journalists] after a long session of the cabinet, the {six|nine} remaining coal mines in the north of the country will (|not )be closed before the next election.",
  "The team has (|not )won its last {five|seven} [games|matches].",
  "It is (|not )[hard|difficult] to finish the course in {12|20} weeks.",
  "The fire [destroyed|wrecked] {200|20} houses but did (|not )reach the old town.",
  "Your password must (|not )[contain|include] {8|6} digits.",
  "[About|Approximately] {70|17} workers were (|not )told of the decision.",
];

const BRACKETS = { synonym: /\[(.*?)\|(.*?)\]/, number: /\{(.*?)\|(.*?)\}/, negation: /\((.*?)\|(.*?)\)/ };

export type Edit = keyof typeof BRACKETS;

/** The sentences with this edit, or as they were. */
export function sentencesWith(edit?: Edit): string[] {
  return TEMPLATES.map((template) =>
    Object.entries(BRACKETS).reduce(
      (text, [name, bracket]) => text.replace(bracket, name === edit ? "$2" : "$1"),
      template,
    ),
  );
}
