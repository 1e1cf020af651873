package dev.coppice.internal.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.internal.util.Nanos;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LruMapTest {
    private final LruMap<Integer, AtomicLong> map = new LruMap<>(8, AtomicLong::new, AtomicLong::get);

    @Test
    void itForgetsTheOldestAndKeepsWhatIsInUse() {
        AtomicLong inUse = map.get(0);
        inUse.set(Nanos.FOREVER);
        IntStream.range(1, 100).forEach(map::get);
        assertThat(map.values()).hasSizeLessThanOrEqualTo(8);
        assertThat(map.find(0)).isSameAs(inUse);
        assertThat(map.find(99)).isNotNull();
        assertThat(map.find(50)).isNull();
    }

    @Test
    void itStaysBoundedWhenAllAreInUseAndMakesRoomLater() {
        IntStream.range(0, 100).forEach(key -> map.get(key).set(Nanos.FOREVER));
        assertThat(map.values()).hasSize(8);
        map.values().forEach(value -> value.set(0));
        IntStream.range(0, 4).forEach(_ -> map.get(100));
        assertThat(map.find(100)).isNotNull();
    }
}
