package dev.coppice.autoconfigure.testkit;

import org.junit.jupiter.api.BeforeEach;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.boot.webmvc.test.autoconfigure.AutoConfigureMockMvc;
import org.springframework.test.web.servlet.MockMvc;

/** An ordinary Spring test, of an application that has no deadlines yet. */
@SpringBootTest(classes = Bank.class, webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {"server.address=127.0.0.1", "spring.datasource.hikari.maximum-pool-size=2"})
@AutoConfigureMockMvc
abstract class BankFixture {

    @Autowired
    Bank bank;
    @Autowired
    MockMvc mvc;
    @LocalServerPort
    int port;

    @BeforeEach
    void reset() {
        bank.reset();
    }
}
