"""Soda Core on many contracts in one session; its command takes one. Takes a data source's file, then the contracts."""

import json
import sys

from soda_core.common.yaml import ContractYamlSource, DataSourceYamlSource
from soda_core.contracts.contract_verification import ContractVerificationSession

data_source, *contracts = sys.argv[1:]
session = ContractVerificationSession.execute(
    contract_yaml_sources=[ContractYamlSource.from_file_path(contract) for contract in contracts],
    data_source_yaml_sources=[DataSourceYamlSource.from_file_path(data_source)],
)
findings = [
    {"table": table, "check": result.check.name}
    for table, verified in enumerate(session.contract_verification_results)
    for result in verified.check_results
    if result.is_failed
]
print(json.dumps({"findings": findings}))
