package dev.coppice.sample;

import static dev.coppice.sample.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.snapshot.Finding;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RoutesIT {
    private static Sample sample;

    @BeforeAll
    static void start() throws IOException {
        sample = Sample.start("coppice.diagnostics.finding-window=1s", "sample.incident-length=2s",
                "sample.deadline=1m", "coppice.web.request-timeout=1m", "server.servlet.context-path=/shop");
    }

    @AfterAll
    static void stop() {
        sample.close();
    }

    private static boolean has(Finding.Type type) {
        return sample.runtime().get("findings").valueStream().anyMatch(finding ->
                finding.get("type").asString().equals(type.name()) && !finding.get("remedy").asString().isEmpty());
    }

    private static int transfer(String id, int to, long amount) {
        return sample.status("POST", "/transfers",
                "{\"id\":\"%s\",\"from\":1,\"to\":%d,\"amount\":%d}".formatted(id, to, amount));
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = {"FLEET_UNREACHABLE", "FLEET_KEY_EVICTED"})
    @Tag("slow")
    void eachFindingAppearsAndThenClears(Finding.Type type) {
        eventually(() -> !has(type));
        String name = type.name().toLowerCase(Locale.ROOT).replace('_', '-');
        assertThat(sample.status("POST", "/incidents/" + name, "")).isEqualTo(202);
        eventually(() -> has(type));
        eventually(() -> !has(type) && sample.json("/actuator/runtime/tasks?name=incident").get("total").asInt() == 0);
    }

    @Test
    void unknownProductsAreNotFoundAndDoNotOpenTheBreaker() {
        for (int call = 0; call < 60; call++) {
            assertThat(sample.status("GET", "/products/999", "")).isEqualTo(404);
        }
        assertThat(sample.status("GET", "/products/x", "")).isEqualTo(400);
    }

    @Test
    void aTransferIsMadeOnceOrNotAtAll() {
        assertThat(List.of(transfer("a", 2, 5), transfer("a", 2, 5), transfer("a", 2, 6), transfer("b", 3, 5),
                transfer("c", 2, 5_000_000), transfer("d", 2, -5))).containsExactly(200, 200, 409, 422, 422, 400);
        assertThat(sample.json("/accounts").findValuesAsString("balance")).containsExactly("999995", "1000005");

        for (String id : List.of("a", "queued", "queued")) {
            assertThat(sample.status("POST", "/transfers/queued",
                    "{\"id\":\"%s\",\"from\":1,\"to\":2,\"amount\":5}".formatted(id))).isEqualTo(202);
        }
        eventually(() -> sample.runtime().get("profiles").valueStream().anyMatch(profile ->
                profile.get("name").asString().equals("transfers") && profile.at("/total/succeeded").asInt() == 3));
        assertThat(sample.json("/accounts").findValuesAsString("balance")).containsExactly("999990", "1000010");
    }
}
