package dev.coppice.autoconfigure.testkit;

import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.cutting.Downstream;
import dev.coppice.test.ManualClock;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import java.io.IOException;
import java.time.Duration;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** An application that does each thing once wrongly and once rightly. */
@EnableAutoConfiguration
@RestController
class Bank implements AutoCloseable {

    private final Downstream payments = new Downstream();
    private final RestClient client;

    @Autowired
    private JdbcTemplate jdbc;
    @Autowired
    private EntityManager entities;

    Bank(RestClient.Builder clients) throws IOException {
        client = clients.baseUrl("http://" + payments.host()).build();
    }

    /** Its clock stands still, so that no pause of the JVM passes for an effect. */
    @Bean
    static TaskRuntime runtime() {
        return new ManualClock().build(TaskRuntime.builder());
    }

    void reset() {
        jdbc.execute("drop table if exists account, paid; create table paid (id int); delete from receipt;"
                + "create table account (id int, balance int); insert into account values (1, 100), (2, 100)");
        payments.calls.clear();
    }

    int ask(String query) {
        return jdbc.queryForObject(query, int.class);
    }

    int total() {
        return ask("select sum(balance) from account");
    }

    int unrecordedCharges() {
        return payments.calls.size() - ask("select count(*) from paid");
    }

    @RequestMapping("/in-two-steps")
    void transferInTwoSteps() {
        jdbc.update("update account set balance = balance - 50 where id = 1");
        jdbc.update("update account set balance = balance + 50 where id = 2");
    }

    @RequestMapping("/transfer")
    @Transactional
    void transfer() {
        transferInTwoSteps();
    }

    @RequestMapping("/swallow")
    String swallow() {
        try {
            return String.valueOf(total());
        } catch (Exception failure) {
            return "unknown";
        }
    }

    @Transactional
    void issueTwoReceipts() {
        entities.persist(new Receipt());
        entities.persist(new Receipt());
    }

    void pay() {
        client.post().retrieve().toBodilessEntity();
        jdbc.update("insert into paid values (1)");
    }

    void payInAShield() {
        Tasks.checkpoint();
        Tasks.shield(Duration.ofSeconds(30), this::pay);
    }

    @Override
    public void close() {
        payments.close();
    }

    /** Hibernate asks a sequence for its ids in some runs, and not in others. */
    @Entity(name = "receipt")
    static class Receipt {
        @Id
        @GeneratedValue
        Long id;
    }
}
