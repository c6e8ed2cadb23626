global class AsyncOptions {
    global QueueableDuplicateSignature duplicateSignature { get; set; }
    global Integer maximumQueueableStackDepth { get; set; }
    global Integer minimumQueueableDelayInMinutes { get; set; }

    global AsyncOptions() {}
}

global class AsyncInfo {
    global static Integer getCurrentQueueableStackDepth() {
        return current().depth;
    }

    global static Integer getMaximumQueueableStackDepth() {
        return current().mostDepth;
    }

    global static Integer getMinimumQueueableDelayInMinutes() {
        return current().delay;
    }

    global static Boolean hasMaxStackDepth() {
        return Jobs.running instanceof QueuedJob && current().mostDepth != null;
    }

    static QueuedJob current() {
        if (!(Jobs.running instanceof QueuedJob)) {
            throw new AsyncException('AsyncInfo is not allowed outside a Queueable or Finalizer execution');
        }
        return (QueuedJob) Jobs.running;
    }
}

global class QueueableDuplicateSignature {
    String parts;

    global static Builder builder() {
        return new Builder();
    }

    global override String toString() {
        return parts;
    }

    global class Builder {
        List<Object> parts = new List<Object>();

        global Builder() {}

        global Builder addId(Id part) {
            return addString(part);
        }

        global Builder addInteger(Integer part) {
            parts.add(part);
            return this;
        }

        global Builder addString(String part) {
            parts.add(part);
            return this;
        }

        global QueueableDuplicateSignature build() {
            QueueableDuplicateSignature made = new QueueableDuplicateSignature();
            made.parts = JSON.serialize(parts);
            return made;
        }
    }
}
