//! What `Limits` measures. Both figures are wavestep's own, and say little of what an org would use.

use std::time::Instant;

use wavestep_apex_runtime::natives;

natives! {
    "Limits" {
        "static Integer getHeapSize()" => |c| c.reach_for("the size of the program's heap").map(|()| c.heap().size()),
        "public static Integer elapsed()" => |c| {
            c.reach_for("the clock")?;
            c.transaction.began.get_or_insert_with(Instant::now).elapsed().as_millis() as i32
        },
    }
}
