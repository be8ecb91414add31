import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.util.PemReader;

/** Usage: Secure ADDRESS CERTIFICATE CA. Reads a node that only that certificate's subject may read. */
public class Secure {
    public static void main(String[] args) throws Exception {
        System.setProperty("zookeeper.clientCnxnSocket", "org.apache.zookeeper.ClientCnxnSocketNetty");
        System.setProperty("zookeeper.client.secure", "true");
        System.setProperty("zookeeper.ssl.keyStore.location", args[1]);
        System.setProperty("zookeeper.ssl.trustStore.location", args[2]);
        String subject = PemReader.readCertificateChain(new File(args[1])).get(0).getSubjectX500Principal().getName();
        ZooKeeper client = new ZooKeeper(args[0], 60_000, event -> {});
        ACL onlyUs = new ACL(ZooDefs.Perms.ALL, new Id("x509", subject));
        client.create("/java", new byte[500_000], new ArrayList<>(List.of(onlyUs)), CreateMode.PERSISTENT);
        assert client.getData("/java", false, null).length == 500_000;
        client.close();
    }
}
