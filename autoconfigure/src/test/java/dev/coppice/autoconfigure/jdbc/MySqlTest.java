package dev.coppice.autoconfigure.jdbc;

import dev.coppice.autoconfigure.Server;
import org.junit.jupiter.api.BeforeAll;

class MySqlTest extends MySqlContract {

    @BeforeAll
    @Override
    void start() throws Exception {
        Server mySql = Server.mySql();
        started("jdbc:mysql://127.0.0.1:" + mySql.port() + "/test", mySql);
    }

    @Override
    int streaming() {
        return Integer.MIN_VALUE;
    }
}
