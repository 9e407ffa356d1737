require "fileutils"
require "json"
require "shellwords"
require "yaml"

module Sprayguard
  # .vagrant/inventory: the machines in the groups of inventory/sample, under its variables.
  class Inventory
    def initialize(settings)
      @settings = settings
      @state = File.join(settings.root, ".vagrant")
      @folder = File.join(@state, "inventory")
      @ssh_config = File.join(@state, "ssh_config")
    end

    # Vagrant checks that it exists before any trigger runs.
    def create_folder
      FileUtils.mkdir_p(@folder).first
    end

    def write
      %w[group_vars host_vars].each do |name|
        link = File.join(create_folder, name)
        File.symlink("../../inventory/sample/#{name}", link) unless File.symlink?(link)
      end
      File.write(File.join(@folder, "hosts.yml"), JSON.parse(groups.to_json).to_yaml)
      File.write(@ssh_config, @settings.machines.map { |name, address| ssh_entry(name, address) }.join)
    end

    private

    def groups
      planes = @settings.control_planes
      {
        kube_control_plane: group(planes),
        kube_node: group(@settings.workers.empty? ? planes : @settings.workers),
        etcd: group(planes.first(planes.size.odd? ? planes.size : planes.size - 1)), # Kubespray wants an odd number
        k8s_cluster: { children: { kube_control_plane: nil, kube_node: nil } },
        all: { vars: variables.transform_keys(&:to_s).merge(@settings.variables) }
      }
    end

    def group(machines)
      { hosts: machines.to_h { |name, address| [name, { ansible_host: address, ip: address }] } }
    end

    def variables
      {
        ansible_user: "vagrant",
        ansible_ssh_common_args: ["-F", @ssh_config].shelljoin,
        ansible_host_key_checking: false, # fast mode overrules what the SSH configuration says of that
        kubeconfig_localhost: true,
        tmp_audit_controller_paths: [File.join(@state, "tmp")] # this machine's /tmp is not the VMs'
      }
    end

    # Each `vagrant up` makes new host keys, so like Vagrant we check none.
    def ssh_entry(name, address)
      keys = %w[libvirt virtualbox].map { |provider| File.join(@state, "machines", name, provider, "private_key") }
      <<~TEXT
        Host #{name} #{address}
          HostName #{address}
          User vagrant
          #{keys.map { |key| %(IdentityFile "#{key}") }.join("\n  ")}
          IdentitiesOnly yes
          StrictHostKeyChecking no
          UserKnownHostsFile /dev/null
          LogLevel ERROR
          ServerAliveInterval 10
      TEXT
    end
  end
end
