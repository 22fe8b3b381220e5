//! Stacks of compiled code, as sanitizers, browsers, gdb and lldb print them.

use crate::messages::Frame;

/// How many other lines may stand between a report's message and its stack.
pub(crate) const LONGEST_GAP: usize = 8;

regex!(FRAME, r"^[\s*]*(?:frame )?#[0-9]+:? +(?:(0x[0-9a-f]+) +)?(?:in )?(.*)");
regex!(SOURCE, r"(?: at)? (\S+?):([0-9]+)(?::[0-9]+)?$");
regex!(BINARY, r" ?[(\[]([^\s()\[\]]+) ?\+ ?(0x[0-9a-f]+)[)\]](?: \(BuildId: [0-9a-f]+\))?$");
regex!(LIBRARY, r" from (\S+)$");
regex!(LLDB, r"^([^\s`]+)`(.*?)(?: \+ [0-9]+)?$");
regex!(
    RUNTIME_FUNCTION,
    concat!(
        r"^(?:__|_start$|_Unwind_|std::|core::|operator (?:new|delete)|<signal handler",
        r"|(?:abort|raise|pthread_kill|malloc|calloc|realloc|free|mem(?:cpy|move|set|cmp)|str(?:n?len|n?cpy|n?cmp))$",
        r"|MOZ_(?:Crash|NoReturn|Report)|NS_(?:ABORT_OOM|DebugBreak)|mozalloc_|mozilla::detail::InvalidArrayIndex_CRASH",
        r"|RustMozCrash|logging::|base::(?:debug::|ImmediateCrash|internal::OnNoMemory)|V8_(?:Fatal|Dcheck)|v8::base::OS::Abort)"
    )
);
regex!(
    RUNTIME_FILE,
    r"/libsanitizer/|/compiler-rt/|sysdeps/|^\./(?:nptl|stdlib|assert|malloc|debug)/|/include/c\+\+/|(?:^|/)lib(?:c|pthread|stdc\+\+|c\+\+|gcc_s|[atl]san|ubsan)\.so|libsystem_"
);

/// The first stack that starts within `gap` other lines, and the number of lines up to its end.
pub(crate) fn stack(lines: &[&str], gap: usize) -> (Vec<Frame>, usize) {
    let starts_report = |line: &&&str| line.contains("Sanitizer: ");
    let mut nearby = lines.iter().take(gap + 1).take_while(|line| !starts_report(line));
    let Some(start) = nearby.position(|line| FRAME.is_match(line)) else { return (Vec::new(), 0) };
    let length = super::leading(&lines[start..], |line| FRAME.is_match(line));
    (lines[start..start + length].iter().filter_map(|line| frame(line)).collect(), start + length)
}

/// `None` for a frame of the runtime.
fn frame(line: &str) -> Option<Frame> {
    let found = FRAME.captures(line)?;
    let mut text = found.get(2)?.as_str().trim_end();
    // A library is loaded at another address in each run, but always at the start of a page.
    let address = found.get(1).map_or("", |address| address.as_str());
    let page_offset = address.get(address.len().saturating_sub(3)..).filter(|digits| !digits.is_empty());
    let (mut file, mut position) = ("", page_offset.map(|digits| format!("0x{digits}")).unwrap_or_default());
    // The source line comes before the binary, and says more.
    for ending in [&BINARY, &SOURCE] {
        if let Some(place) = ending.captures(text) {
            let (whole, [path, number]) = place.extract();
            (text, file, position) = (&text[..text.len() - whole.len()], path, number.to_owned());
        }
    }
    if let Some((whole, [library])) = LIBRARY.captures(text).map(|place| place.extract()) {
        (text, file) = (&text[..text.len() - whole.len()], library);
    }
    let mut binary = "";
    if let Some((_, [module, function])) = LLDB.captures(text).map(|place| place.extract()) {
        (binary, text) = (module, function);
    }
    let is_unknown = text.starts_with("??") || text.starts_with("<null>") || text.starts_with("___lldb_unnamed");
    let function = if is_unknown || text == "<unknown>" { "" } else { bare_name(text) };
    let is_runtime =
        RUNTIME_FUNCTION.is_match(function) || RUNTIME_FILE.is_match(file) || RUNTIME_FILE.is_match(binary);
    let frame = Frame::new(function, if file.is_empty() { binary } else { file }, &position);
    (!is_runtime && frame != Frame::default()).then_some(frame)
}

/// A function's name without its return type and its parameters.
pub(super) fn bare_name(signature: &str) -> &str {
    const ANONYMOUS: &str = "(anonymous namespace)";
    let (mut depth, mut start) = (0_usize, 0);
    for (at, character) in signature.char_indices() {
        let is_operator = signature[start..at].contains("operator");
        match character {
            '<' if !is_operator => depth += 1,
            '(' if signature[at..].starts_with(ANONYMOUS) => depth += 1,
            '>' | ')' => depth = depth.saturating_sub(1),
            '(' if depth == 0 => return signature[start..at].trim_end(),
            ' ' if depth == 0 && !is_operator && !signature[at..].starts_with(" (") => start = at + 1,
            _ => {}
        }
    }
    signature[start..].trim_end()
}
