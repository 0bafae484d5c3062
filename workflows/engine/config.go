package engine

import (
	"database/sql"
	"fmt"
	"net"
	"net/netip"
	"time"

	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	dc "go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/schema/sqlite"
	"google.golang.org/protobuf/types/known/durationpb"
)

const (
	clusterName = "baton"
	retention   = 30 * 24 * time.Hour
)

// ports are the loopback addresses of the three services.
type ports struct{ frontend, history, matching netip.AddrPort }

func freePorts() (ports, error) {
	var p ports
	for _, address := range []*netip.AddrPort{&p.frontend, &p.history, &p.matching} {
		listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return p, fmt.Errorf("find a free loopback port: %w", err)
		}
		defer listener.Close() // held until all are picked, so that they differ
		*address = netip.MustParseAddrPort(listener.Addr().String())
	}
	return p, nil
}

// hosts replaces gossip membership, which takes most of a minute to forget the
// ports of the last run.
func (p ports) hosts() map[primitives.ServiceName]static.Hosts {
	return map[primitives.ServiceName]static.Hosts{
		primitives.FrontendService: static.SingleLocalHost(p.frontend.String()),
		primitives.HistoryService:  static.SingleLocalHost(p.history.String()),
		primitives.MatchingService: static.SingleLocalHost(p.matching.String()),
		// The worker service must be listed, but is neither run nor called.
		primitives.WorkerService: static.SingleLocalHost(p.frontend.String()),
	}
}

func serverConfig(db *sql.DB, p ports) *config.Config {
	return &config.Config{
		Persistence: config.Persistence{
			DefaultStore:     pluginName,
			VisibilityStore:  pluginName,
			NumHistoryShards: 1,
			DataStores:       map[string]config.DataStore{pluginName: {SQL: storeConfig(db)}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10,
			MasterClusterName:        clusterName,
			CurrentClusterName:       clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: p.frontend.String()},
			},
		},
		Services: map[string]config.Service{
			"frontend": serviceConfig(p.frontend),
			"history":  serviceConfig(p.history),
			"matching": serviceConfig(p.matching),
		},
		DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
		PublicClient:        config.PublicClient{HostPort: p.frontend.String()},
	}
}

func serviceConfig(address netip.AddrPort) config.Service {
	return config.Service{RPC: config.RPC{BindOnIP: address.Addr().String(), GRPCPort: int(address.Port())}}
}

// createNamespace does nothing if the namespace exists.
func createNamespace(db *sql.DB) error {
	namespace, err := sqlite.NewNamespaceConfig(clusterName, defaultNamespace, false, nil)
	if err != nil {
		return err
	}
	namespace.Detail.Config.Retention = durationpb.New(retention)
	return sqlite.CreateNamespaces(storeConfig(db), namespace)
}

// tuning fits a server built for many tenants and machines to one of each.
func tuning() dc.StaticClient {
	const unlimited = 1_000_000
	return dc.StaticClient{
		// It would call home, and hand children to a worker service that is not run.
		dc.EnableServerVersionCheck.Key():      false,
		dc.EnableParentClosePolicyWorker.Key(): false,

		// Steps and timers go ahead at once.
		dc.TransferProcessorMaxPollRPS.Key():         1000,
		dc.TimerProcessorMaxPollRPS.Key():            1000,
		dc.TimerProcessorMaxTimeShift.Key():          10 * time.Millisecond,
		dc.WorkflowIdReuseMinimalInterval.Key():      time.Duration(0),
		dc.MatchingNumTaskqueueReadPartitions.Key():  1,
		dc.MatchingNumTaskqueueWritePartitions.Key(): 1,

		// Rate limits protect tenants from each other. Here they could only add backoff.
		dc.FrontendRPS.Key():                                         unlimited,
		dc.FrontendMaxNamespaceRPSPerInstance.Key():                  unlimited,
		dc.FrontendMaxConcurrentLongRunningRequestsPerInstance.Key(): unlimited,
		dc.HistoryRPS.Key():                                          unlimited,
		dc.MatchingRPS.Key():                                         unlimited,
		dc.FrontendPersistenceMaxQPS.Key():                           0,
		dc.HistoryPersistenceMaxQPS.Key():                            0,
		dc.MatchingPersistenceMaxQPS.Key():                           0,

		// A start redoes each queue from its last checkpoint. At the default of
		// 30 s, short runs would never reach one, and each would redo all before it.
		dc.TransferProcessorUpdateAckInterval.Key():   time.Second,
		dc.TimerProcessorUpdateAckInterval.Key():      time.Second,
		dc.VisibilityProcessorUpdateAckInterval.Key(): time.Second,

		// The timer queue waits on a clock that stops while the machine sleeps.
		// This bounds how late it notices what fell due meanwhile.
		dc.TimerProcessorMaxPollInterval.Key(): 2 * time.Second,

		// A task that keeps failing, as on a full disk, would be set aside for an
		// operator, and its workflow would never move again.
		dc.HistoryTaskDLQEnabled.Key(): false,

		// Closed workflows would otherwise stay in memory for an hour, up to 128,000 of them.
		dc.HistoryCacheHostLevelMaxSize.Key(): 4096,

		// Nothing reads these, and they cost time on every call or while idle.
		dc.PersistenceHealthSignalMetricsEnabled.Key():     false,
		dc.PersistenceHealthSignalAggregationEnabled.Key(): false,
		dc.HistoryHealthSignalMetricsEnabled.Key():         false,
		dc.EnableTransitionHistory.Key():                   false,
		dc.NamespaceCacheRefreshInterval.Key():             time.Minute,
	}
}
