package dev.coppice.autoconfigure.slices;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.spring.Limited;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.annotation.DirtiesContext;

@DataJpaTest(properties = "coppice.limits.stock.permits=1")
@DirtiesContext // Or its watchdog would go on relieving the stalls of other tests.
class DataSliceTest {
    @Test
    void aDataSliceHasARuntimeWithItsLimits(@Autowired TaskRuntime runtime, @Autowired Stock stock) {
        assertThat(stock.count(runtime.limit("stock"))).isOne();
    }

    @SpringBootConfiguration
    @AutoConfigurationPackage
    @Import(Stock.class)
    static class Application {}

    static class Stock {
        @Limited("stock")
        public int count(Limit limit) {
            return limit.inUse();
        }
    }
}
