//! The commands about frames and source.

use wavestep_engine::{Location, sources_named};
use wavestep_expressions::{ExecutionPoint, ThreadDepth};
use wavestep_model::ThreadId;

use super::number_or;
use crate::console::{Error, Result};
use crate::{Console, FrameInfo, Reply, Sink};

const FRAMES_SHOWN: usize = 1000;
const LINES_LISTED: u32 = 10;

impl Console {
    pub(super) fn frame_count(&self) -> usize {
        self.session.replay().thread(self.session.selected().thread).map_or(0, |thread| thread.frames.len())
    }

    fn frame_info(&self, depth: usize) -> FrameInfo {
        let replay = self.session.replay();
        let selected = self.session.selected();
        let mut point = ExecutionPoint::at(replay, ThreadDepth { depth, ..selected });
        // Each frame is at its own statement, which `goto` can then reach.
        point.step = point.step.and(replay.frame(selected.thread, depth).and_then(|view| view.frame.step()));
        FrameInfo { frame: self.frame_count() - depth, point, selected: depth == selected.depth }
    }

    pub(crate) fn backtrace(&mut self, arguments: &str, sink: &mut dyn Sink) -> Result {
        let with_library = arguments.starts_with("all");
        let count = number_or(arguments.strip_prefix("all").unwrap_or(arguments).trim_start(), FRAMES_SHOWN)?;
        let depths = if with_library {
            (1..=self.frame_count()).collect()
        } else {
            self.session.selected().listed_depths(self.session.replay())
        };
        let frames: Vec<FrameInfo> =
            depths.iter().rev().take(count).map(|&depth| self.frame_info(depth)).collect();
        let hidden = self.frame_count() - depths.len();
        let origins = self.origins(count - frames.len(), with_library)?;
        sink.reply(Reply::Backtrace { more: depths.len() - frames.len(), hidden, frames, origins });
        Ok(())
    }

    pub(super) fn select(&mut self, thread: ThreadId, depth: Option<usize>, sink: &mut dyn Sink) -> Result {
        self.session.select(thread, depth)?;
        let frame = self.session.selected();
        self.listed = None;
        sink.reply(Reply::Frame { frame: self.frame_info(frame.depth), excerpt: self.excerpt(frame) });
        Ok(())
    }

    pub(crate) fn frame(&mut self, number: &str, sink: &mut dyn Sink) -> Result {
        let ThreadDepth { thread, depth } = self.session.selected();
        let count = self.frame_count();
        let number = number_or(number, count - depth)?;
        if number >= count {
            return self.goto_origin_frame(number - count, sink);
        }
        self.select(thread, Some(count - number), sink)
    }

    pub(crate) fn climb(&mut self, count: &str, is_up: bool, sink: &mut dyn Sink) -> Result {
        let ThreadDepth { thread, depth } = self.session.selected();
        let count = number_or(count, 1)?;
        let listed = self.session.selected().listed_depths(self.session.replay());
        let place = listed.iter().position(|&other| other == depth).unwrap_or(0);
        let wanted = if is_up {
            if place == 0 {
                return Err(self.refusal_at_outermost());
            }
            listed[place.saturating_sub(count)]
        } else if place + 1 < listed.len() {
            listed[place.saturating_add(count).min(listed.len() - 1)]
        } else if depth < self.frame_count() {
            // Below the program's innermost frame there is only the library that it has called.
            depth.saturating_add(count).min(self.frame_count())
        } else {
            return Err(Error::Refused("this is the innermost frame".into()));
        };
        self.select(thread, Some(wanted), sink)
    }

    pub(crate) fn list(&mut self, location: &str, sink: &mut dyn Sink) -> Result {
        let catalog = self.session.names().catalog();
        let around = |source, line: u32| (source, line.saturating_sub(LINES_LISTED / 2).max(1));
        let (source, first) = match (location, self.listed, self.position(self.session.selected())) {
            ("", Some(next), _) => next,
            ("", None, Some((source, line))) => around(source, line.unwrap_or(1)),
            ("", None, None) => {
                return Err(Error::Refused("there is no current source here; write `list FILE:LINE`".into()));
            }
            _ => match self.location(location)? {
                Location::Line { file, line }
                    if let Some(&source) = sources_named(&file, catalog).first() =>
                {
                    around(source, line)
                }
                Location::Function(file) if let Some(&source) = sources_named(&file, catalog).first() => {
                    (source, 1)
                }
                other => other
                    .bind(catalog, false)
                    .map(|binding| around(binding.source, binding.line))
                    .map_err(Error::Refused)?,
            },
        };
        let file = catalog[source].name.clone();
        let lines = self.lines(source, first, first.saturating_add(LINES_LISTED - 1));
        match (&catalog[source].text, lines.last()) {
            (None, _) => return Err(Error::Refused(format!("the recording has no source for {file}"))),
            (Some(text), None) => {
                return Err(Error::Refused(format!("{file} has only {} lines", text.lines().count())));
            }
            (_, Some(last)) => self.listed = Some((source, last.line + 1)),
        }
        sink.reply(Reply::Source { file, lines });
        Ok(())
    }
}
