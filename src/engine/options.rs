//! The names of algorithms, passes and optimisations.

/// Declares an enum whose variants have a stable name and a one-line description.
macro_rules! named {
    ($(#[$meta:meta])* $type:ident { $($variant:ident $name:literal $about:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $type {
            $(#[doc = $about] $variant,)+
        }

        impl $type {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name on the command line.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            /// What it does, in one line.
            pub fn description(self) -> &'static str {
                match self {
                    $(Self::$variant => $about,)+
                }
            }
        }
    };
}

named! {
    /// A search strategy.
    Algorithm {
        Auto "auto" "The default search: fewest runs, smallest result",
        DdminChars "ddmin-chars" "Flat ddmin by character; tests malformed documents",
        DdminLines "ddmin-lines" "Flat ddmin by line; tests malformed documents",
        Hdd "hdd" "Hierarchical Delta Debugging, level by level",
        HddPlus "hdd-plus" "HDD, then single nodes until none can go",
        HddStar "hdd-star" "HDD repeated until nothing changes",
        Hddr "hddr" "HDD on one parent's children at a time",
        CoarseHdd "coarse-hdd" "HDD on the nodes that can vanish entirely",
        HoistHdd "hoist-hdd" "Hoisting, then HDD, each to a fixed point",
        Hddh "hddh" "Pruning and hoisting at each level, to a fixed point",
        HoistHddh "hoist-hddh" "Hoisting, then HDDH, each to a fixed point",
        Perses "perses" "Perses: the node with the most tokens first",
        PersesSimple "perses-simple" "A simplified Perses: the smallest tree first",
    }
}

named! {
    /// A way to save runs that can be turned off to measure it.
    Optimization {
        Flatten "flatten" "Turn recursive lists into flat ones",
        Squeeze "squeeze" "Collapse a node with its only child",
        Hide "hide" "Do not offer nodes that cannot get smaller",
        Cache "cache" "Keep verdicts by a candidate's content",
    }
}

named! {
    /// A part of the default search that can be left out.
    Skip {
        Sweep "sweep" "Remove comments, indentation, scripts or styles all at once",
        Unused "unused" "Remove what nothing refers to",
        Prune "prune" "Remove elements, statements, rules and files",
        Hoist "hoist" "Replace a node by what it holds",
        Attributes "attributes" "Remove attributes",
        Inline "inline" "Inline variables, templates, entities and files",
        Values "values" "Shorten text and attribute values",
        Tidy "tidy" "Remove leftover white space and close empty elements",
        Clue "clue" "Start from the line that the failure's message names",
        Cause "cause" "Try on the original what cures the result, and go back if the search has drifted",
        Snapshot "snapshot" "Go on from the page as the browser has built it, with no scripts",
        Trace "trace" "Run a copy that prints what runs, and remove the rest",
    }
}
