package dev.latchkey.internal.redis.script;

import java.util.List;
import java.util.function.LongConsumer;

/** One cache's {@link NearGate}s, one for each partition. */
public final class NearGates {
  private final List<NearGate> gates;
  private volatile LongConsumer waits = nanos -> {};

  NearGates(Keyspace keyspace, List<PartitionKeys> partitions) {
    gates = partitions.stream().map(each -> new NearGate(keyspace, each)).toList();
  }

  /** Returns a partition's gate. */
  public NearGate of(PartitionKeys partition) {
    return gates.get(partition.number);
  }

  /** Sets what hears for how many nanoseconds a script has waited for near caches. */
  public void afterEachWait(LongConsumer listener) {
    waits = listener;
  }

  void waited(long nanos) {
    waits.accept(nanos);
  }

  /** Returns whether copies can still be in use that the server lost track of so long ago. */
  boolean mayHaveCopiesAfter(long nanos) {
    return gates.stream().anyMatch(gate -> gate.mayHaveCopiesAfter(nanos));
  }
}
