import type { Lesson, Section } from "../../wasm/ui";

export interface LessonContent {
  title: string;
  /** The URL fragment of the experiment that the lesson opens. */
  fragment: string;
  /** The section above which the lesson is rendered. */
  section: Section;
  steps: string[];
  question: string;
  answer: string;
}

export const LESSONS: Record<Lesson, LessonContent> = {
  "perfect-score": {
    title: "Why a perfect training score can mean nothing",
    fragment: "sample=one-gaussian",
    section: "rules",
    steps: [
      "Both classes of this table come from one Gaussian: the labels are tosses of a coin. The settings demand a high accuracy on the training rows.",
      "Read the held-out accuracy, which scores the same method on rows that it has not seen.",
      "In “Accuracy against size”, see which of the two curves rises as nodes are added.",
      "Under “Seed and defaults” in the Data section, press “New seed” a few times, and compare the two curves again.",
    ],
    question: "Which of the two curves says how the rules will do on new rows?",
    answer:
      "The held-out one, which stays near 50%. With 100 features and 200 rows there are enough accidents to learn by heart, so the training score can be pushed as high as you ask.",
  },
  "wrong-labels": {
    title: "Finding wrong labels",
    fragment: "sample=iris&flip=0.2",
    section: "filter",
    steps: [
      "A fifth of these labels were flipped on purpose. Press “Show the flipped rows” and find them in the histogram and the scatter plot.",
      "Press “Review the rows set aside”. For the first row, compare the nearest rows of its own class with those of the suggested one.",
      "Drag the threshold up, and watch how many flips are caught and how many other rows go with them.",
      "Flip 40% of the labels.",
    ],
    question: "Why does the filter not simply catch them all?",
    answer:
      "A flipped row stands out only among rows of another class. At a border it looks like an honest row of either, so a higher threshold catches more flips and loses more good rows. With many flips, the neighbours themselves become unreliable.",
  },
  prototypes: {
    title: "What the number of prototypes does",
    fragment: "sample=two-regions&preset=paper&filter.prototypes=2&filter.threshold=0.5&lab=filter",
    section: "filter",
    steps: [
      "There are four heaps of rows, but only two prototypes. Press “Finish this run”, and see how each cell mixes the classes.",
      "Set the prototypes to 20, finish a run, and compare the training error.",
      "Leave the lab. Set them to 1,000, and look at the rows that are kept where the classes meet.",
      "Open “What does the number of prototypes do?” and try all counts. The weights keep rising: does that make them truer?",
    ],
    question: "Are more prototypes always better?",
    answer:
      "No. Too few make cells that mix the classes everywhere, so that good rows get low weights. Too many give a stray row a cell nearly to itself, in which it vouches for its own label.",
  },
  "reading-a-map": {
    title: "Reading a map",
    fragment: "sample=iris",
    section: "map",
    steps: [
      "Each cell holds rows that resemble each other, and so do cells that touch. Find the two species that share a border and mixed cells.",
      "Colour by “Distance to neighbours”. A bright ridge is a gap in the data.",
      "Colour by petal length, and then by sepal width.",
      "Colour by “Classes” again. Click a mixed cell, and read its rows in the table.",
    ],
    question: "Which species could be found without any labels, and by which feature?",
    answer:
      "Setosa: a ridge cuts it off from the rest, and petal length changes sharply just there. Versicolor and virginica run into each other with no ridge, so only the labels say where one ends.",
  },
  "mixed-shapes": {
    title: "Why mixing shapes shrinks a network",
    fragment: "sample=half-ball&preset=paper&rules.shapes=rectangular&lab=rules",
    section: "rules",
    steps: [
      "The border is a straight line with a half-circle on it. Press “Play”, and count the rectangles that reach 98%.",
      "Allow the Gaussian shape alone, and play again.",
      "Allow both. Step through the growth: each shape is tried, and one is kept.",
    ],
    question: "Why does the mixed network need fewer nodes than either shape alone?",
    answer:
      "A node is cheap when its shape matches a piece of the border: one with a straight side for the line, a round one for the ball. Rectangles have to build a curve out of steps, and Gaussians a line out of bumps.",
  },
  "lvq-update": {
    title: "The LVQ update",
    fragment: "sample=moons&flip=0.1&preset=paper&filter.prototypes=8&lab=filter",
    section: "filter",
    steps: [
      "Press “Step”. One row is drawn, and only its nearest prototype moves. Check the numbers of the update by hand.",
      "Step until a row pushes its prototype away. What do their classes have to do with the sign?",
      "Press “Play”, and watch η fall to 0 as the error settles.",
      "Set the learning rate to 1, and play again.",
    ],
    question: "Why does a learning rate of 1 make the error jump about?",
    answer:
      "With η = 1, a prototype jumps onto each row of its class, and as far away from any other. It remembers one row instead of averaging many, so a single wrong label can throw it off.",
  },
  "twisted-map": {
    title: "Making a map fail",
    fragment: "sample=xor&map.training=online&map.width=10&map.height=10&lab=map",
    section: "map",
    steps: [
      "Press “Play”. The net spreads over the rows without a fold. Note the topographic error at the end.",
      "Choose the random start, set the radius to 5, and play: the tangle straightens out.",
      "Now set the radius to 0.6, and play again.",
      "Compare the quantization errors of the straight net and the twisted one.",
    ],
    question: "Why does the small radius twist the map, and which error shows it?",
    answer:
      "Only a wide neighbourhood orders the whole net; with a narrow one, distant parts settle independently and cross. Every row still has a unit close by, so the quantization error hardly changes. The topographic error shows the twist.",
  },
  "fuzzy-membership": {
    title: "Fuzzy membership",
    fragment: "sample=moons&rules.shapes=gaussian&lab=rules",
    section: "rules",
    steps: [
      "Press “Play”, and wait until the network has grown. The contours join points of equal membership.",
      "Point at the centre of a node, then move outward, and read its membership degree.",
      "Find the border of the classes. Is the membership 0 there?",
      "Allow the rectangular shape alone, and play again.",
    ],
    question: "What does a membership degree say that a crisp rule does not?",
    answer:
      "How typical a point is. A Gaussian's membership falls gradually from 1 toward 0, so the network is less sure near the border. A crisp rule gives every point inside it the same answer.",
  },
};
