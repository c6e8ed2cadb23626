//! Decodes the events that a replay does not take a fast path for.

use wavestep_model::{
    Catalog, Cell, Event, FunctionId, Mismatch, Moment, ObjectId, ReadTarget, ScopeId, SiteId, Stream,
    ThreadId, Value, VariableId,
};

use super::{ControlDecoder, OUTCOMES, Streams, declared, op};
use crate::error::{Error, Result};
use crate::format::bytes::{ByteReader, narrow};
use crate::format::frames::{FrameBases, FrameContext};
use crate::format::{links, values};
use crate::stacks::Frame;

impl ControlDecoder {
    #[inline(never)]
    pub(super) fn rare_event(&mut self, code: u8, streams: &Streams, catalog: &Catalog) -> Result<Event> {
        let operations = &mut ByteReader::at(&streams.operations, self.operations);
        let values = &mut ByteReader::at(&streams.values, self.values);
        let event = match code {
            op::UNWIND => Event::Unwind,
            op::AT => Event::At(SiteId(declared(operations.number()?, catalog.sites().len())?)),
            op::SCOPE => Event::Scope(operations.optional_small()?.map(ScopeId)),
            op::UNCAUGHT => Event::Uncaught(Moment(values.number()?)),
            op::GAP => Event::Gap,
            op::STDOUT => Event::Output(Stream::Stdout, values.text()?.into()),
            op::STDERR => Event::Output(Stream::Stderr, values.text()?.into()),
            op::DEBUGGER => Event::Debugger,
            op::EDIT_START | op::EDIT_END => Event::Editing(code == op::EDIT_START),
            op::SWITCH => Event::Switch(ThreadId(operations.small()?)),
            op::THREAD_NAMED => Event::ThreadNamed(values.text()?.into()),
            op::THREAD_END => Event::ThreadEnd,
            op::SPAN_START => Event::SpanStart(values.text()?.into()),
            op::SPAN_END => {
                let name = values.text()?.into();
                let outcome = OUTCOMES.get(usize::from(values.byte()?));
                let outcome = *outcome.ok_or(Error::Invalid("a span has an unknown outcome"))?;
                Event::SpanEnd(name, outcome, Moment(values.number()?))
            }
            op::MISMATCH => Event::Mismatch(Box::new(Mismatch {
                span: values.text()?.into(),
                expected: self.tagged(values)?,
                actual: self.tagged(values)?,
            })),
            op::SUSPEND => Event::Suspend,
            op::RESUME => {
                Event::Resume(FunctionId(declared(operations.number()?, catalog.functions().len())?))
            }
            op::LINK => Event::Link(links::link(values)?.ok_or(Error::Invalid("a link is of no kind"))?),
            op::LOCK => Event::Lock(self.object(values)?),
            op::UNLOCK => Event::Unlock(self.object(values)?),
            op::THREAD_STATE => Event::ThreadState(links::state(values)?),
            op::READ => Event::Read(ReadTarget::Variable(variable(operations, catalog)?)),
            op::READ_AT => {
                let variable = variable(operations, catalog)?;
                Event::Read(ReadTarget::VariableAt(operations.small()?, variable))
            }
            op::READ_CELL => Event::Read(ReadTarget::Cell(self.object(values)?, values.small()?)),
            op::READ_ENTRY => Event::Read(ReadTarget::Entry(self.object(values)?, self.tagged(values)?)),
            op::READ_OBJECT => Event::Read(ReadTarget::Object(self.object(values)?)),
            op::OPERAND => {
                let both = operations.number()?;
                Event::Operand(narrow(both / 2)?, both % 2 == 1)
            }
            _ => return Err(Error::Invalid("an event is of an unknown kind")),
        };
        self.operations = operations.offset;
        self.values = values.offset;
        Ok(event)
    }

    /// The frame that follows an [`Event::Resume`], after this many steps of the file.
    pub fn resumed_frame(
        &mut self,
        streams: &Streams,
        function: FunctionId,
        steps: u64,
        context: FrameContext,
    ) -> Result<(Frame, Vec<Cell>)> {
        let mut values = ByteReader::at(&streams.values, self.values);
        let resumed = FrameBases::at(context.dropped_steps + steps, context.now).take(
            &mut values,
            function,
            context,
        )?;
        self.values = values.offset;
        Ok(resumed)
    }

    fn object(&mut self, input: &mut ByteReader) -> Result<ObjectId> {
        input.delta(&mut self.object).map(ObjectId)
    }

    fn tagged(&mut self, input: &mut ByteReader) -> Result<Value> {
        let tag = input.byte()?;
        let mut value = Value::Absent;
        values::decode_into(input, tag, &mut self.number, &mut self.object, &mut value)?;
        Ok(value)
    }
}

fn variable(input: &mut ByteReader, catalog: &Catalog) -> Result<VariableId> {
    declared(input.number()?, catalog.variables().len()).map(VariableId)
}
