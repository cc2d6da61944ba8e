package dev.latchkey.internal.server.memory;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;

/**
 * A Java heap, and how much of it items may take.
 *
 * <p>G1 gives a value of more than half a region whole regions to itself, so it can take twice its
 * size. In regions that hold several of the largest values, items can fill much more of the heap.
 * The rest is for requests in flight, and for garbage between collections.
 *
 * @param regionBytes the size of G1's regions, or 0 under another collector
 */
public record JavaHeap(long bytes, long regionBytes) {
  /** What a server takes for items unless it is told. */
  public static final long DEFAULT_ITEM_MEMORY = 64 << 20;

  /** The largest value unless it is told. */
  public static final int DEFAULT_MAX_ITEM_SIZE = 1 << 20;

  private static final long MEGABYTE = 1 << 20;
  private static final double SHARE_IN_ROOMY_REGIONS = 0.6;
  private static final double SHARE_OTHERWISE = 0.4;
  private static final int VALUES_IN_ROOMY_REGION = 4;
  private static final long LARGEST_REGION_BYTES = 32 * MEGABYTE;
  private static final int FEWEST_REGIONS = 16;
  private static final int USUAL_REGIONS = 2048;

  /** For the server's own objects, and so that a small cache leaves room for transfers. */
  private static final long RESERVE_BYTES = 56 * MEGABYTE;

  /** A value in flight is in memory as its pieces, whole, and perhaps joined to an old one. */
  private static final int COPIES_IN_FLIGHT = 4;

  /** Returns the heap of this JVM. */
  public static JavaHeap current() {
    return new JavaHeap(Runtime.getRuntime().maxMemory(), currentRegionBytes());
  }

  /** Returns a heap for that many bytes of items, of which none is larger than that. */
  public static JavaHeap holding(long itemMemory, long maxItemSize) {
    long least = (long) (itemMemory / SHARE_IN_ROOMY_REGIONS) + RESERVE_BYTES;
    long region = powerOfTwoAtLeast(Math.max(VALUES_IN_ROOMY_REGION * maxItemSize, MEGABYTE));
    long usualRegion = powerOfTwoAtLeast(Math.max(least / USUAL_REGIONS, MEGABYTE));
    usualRegion = Math.min(usualRegion, LARGEST_REGION_BYTES);
    if (region <= Math.min(LARGEST_REGION_BYTES, least / FEWEST_REGIONS)) {
      return new JavaHeap(least, Math.max(region, usualRegion));
    }
    long bytes = (long) (itemMemory / SHARE_OTHERWISE) + RESERVE_BYTES;
    return new JavaHeap(bytes + COPIES_IN_FLIGHT * maxItemSize, usualRegion);
  }

  /** Returns how many bytes of items it can hold, of which none is larger than that. */
  public long itemMemory(long maxItemSize) {
    boolean roomy = regionBytes >= VALUES_IN_ROOMY_REGION * maxItemSize;
    return (long) (bytes * (roomy ? SHARE_IN_ROOMY_REGIONS : SHARE_OTHERWISE));
  }

  /**
   * Returns the options of {@code java} that make this heap. What outlives a request is an item and
   * will live long, so it is promoted at once instead of being copied up to 15 times.
   */
  public List<String> options() {
    return List.of(
        "-Xmx" + bytes / MEGABYTE + "m",
        "-XX:+UseG1GC",
        "-XX:MaxTenuringThreshold=0",
        "-XX:G1HeapRegionSize=" + regionBytes / MEGABYTE + "m");
  }

  private static long powerOfTwoAtLeast(long number) {
    return Long.highestOneBit(2 * number - 1);
  }

  private static long currentRegionBytes() {
    try {
      var vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
      return vm != null && Boolean.parseBoolean(vm.getVMOption("UseG1GC").getValue())
          ? Long.parseLong(vm.getVMOption("G1HeapRegionSize").getValue())
          : 0;
    } catch (IllegalArgumentException notHotSpot) {
      return 0;
    }
  }
}
