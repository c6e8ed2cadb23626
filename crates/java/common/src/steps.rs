//! Where a method's steps are: at each entry of its line table, and at each loop test that has no entry.

use wavestep_classfile::Code;

/// For each instruction, whether a step starts there.
pub fn find(code: &Code) -> Vec<bool> {
    let mut steps = vec![false; code.instructions.len()];
    steps[0] = code.lines.is_empty();
    code.lines.iter().for_each(|line| steps[line.start] = true);
    for (index, instruction) in code.instructions.iter().enumerate() {
        for target in instruction.targets().filter(|&target| target <= index) {
            // A `for` loop's update has a step on the header's line already, and jumps back to the test on it.
            let entry = code.lines[..code.lines.partition_point(|line| line.start <= index)].last();
            let has_stepped =
                entry.is_some_and(|entry| entry.start > target && Some(entry.number) == code.line_at(target));
            steps[target] |= !has_stepped && code.line_at(target).is_some();
        }
    }
    steps
}

/// Where the hooks for this instruction can go. The handler that releases a monitor covers itself, so a hook
/// inside it that overflowed the stack would be retried for ever. Its hooks wait until it has ended.
pub fn safe_index(code: &Code, index: usize) -> Option<usize> {
    let retried = code.handlers.iter().filter(|handler| {
        handler.covers.contains(&handler.target) && (handler.target..handler.covers.end).contains(&index)
    });
    let Some(end) = retried.map(|handler| handler.covers.end).max() else { return Some(index) };
    let is_straight = code.instructions[index..end]
        .iter()
        .all(|instruction| instruction.falls_through() && instruction.targets().next().is_none());
    (is_straight && end < code.instructions.len()).then_some(end)
}
