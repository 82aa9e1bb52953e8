#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace satl::detail {

/// How often a thread yields before it blocks: tens of microseconds, which is about the latency of
/// a wake-up, and spans the gap between consecutive short loops.
inline constexpr int max_spin_count = 200;

/// Work that other threads may join until its owner closes it. The owner does the work too, so a
/// loop completes even if no other thread is free, and nested loops cannot deadlock.
class SharedJob {
public:
    /// `work` must not throw.
    explicit SharedJob(std::function<void()> work) : work_(std::move(work)) {}

    /// Does nothing after close().
    void run() {
        if (const std::scoped_lock lock(mutex_); is_open_) {
            ++running_count_;
        } else {
            return;
        }
        const SharedJob* const outer_job = std::exchange(get_current_job(), this);
        work_();
        get_current_job() = outer_job;
        const std::scoped_lock lock(mutex_);
        --running_count_;
        completion_.notify_one();
    }

    /// Returns when every run() that has started is complete.
    void close() {
        std::unique_lock lock(mutex_);
        is_open_ = false;
        lock.unlock();
        for (int i = 0; i < max_spin_count && running_count_ > 0; ++i) {
            std::this_thread::yield();
        }
        lock.lock();
        completion_.wait(lock, [this] { return running_count_ == 0; });
    }

    [[nodiscard]] bool is_running() const { return running_count_ > 0; }

    /// Whether this job was created, directly or not, inside a run() of `job`.
    [[nodiscard]] bool is_nested_in(const SharedJob& job) const {
        return parent_ != nullptr && (parent_ == &job || parent_->is_nested_in(job));
    }

private:
    static const SharedJob*& get_current_job() {
        thread_local const SharedJob* job = nullptr;
        return job;
    }

    const SharedJob* parent_ = get_current_job(); ///< It runs until this job is closed.
    std::function<void()> work_;
    std::mutex mutex_;
    std::condition_variable completion_;
    std::atomic<int> running_count_ = 0;
    bool is_open_ = true;
};

/// Worker threads that start on demand and are joined by the destructor.
class ThreadPool {
public:
    ThreadPool() = default;
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ThreadPool(ThreadPool&&) = delete;
    ThreadPool& operator=(ThreadPool&&) = delete;

    ~ThreadPool() {
        {
            const std::scoped_lock lock(mutex_);
            is_stopping_ = true;
            publish_state();
        }
        for (std::thread& worker : workers_) {
            worker.join();
        }
    }

    /// Offers `job` to `worker_count` workers, and grows the pool to that size.
    void submit(const std::shared_ptr<SharedJob>& job, std::size_t worker_count) {
        const std::scoped_lock lock(mutex_);
        for (std::size_t i = 0; i < worker_count; ++i) {
            if (i == workers_.size()) {
                workers_.emplace_back([this] { run_worker(); });
            }
            queue_.push_back(job);
        }
        publish_state();
    }

    /// Removes the offers of `job` that no worker has taken. Then, while workers run it, this
    /// thread takes the offers of the jobs that are nested in it.
    void finish(const std::shared_ptr<SharedJob>& job) {
        std::unique_lock lock(mutex_);
        std::erase(queue_, job);
        publish_state();
        while (job->is_running()) {
            lock.unlock();
            for (int i = 0; i < max_spin_count && job->is_running() && !is_signalled_; ++i) {
                std::this_thread::yield();
            }
            lock.lock();
            const auto offer = std::ranges::find_if(
                queue_, [&](const auto& other) { return other->is_nested_in(*job); });
            if (offer != queue_.end()) {
                run_offer(offer, lock);
            } else if (job->is_running()) {
                owner_signal_.wait(lock);
            }
        }
    }

private:
    using Queue = std::vector<std::shared_ptr<SharedJob>>;

    /// Requires the lock.
    void publish_state() {
        is_signalled_ = is_stopping_ || !queue_.empty();
        if (is_signalled_) {
            signal_.notify_all();
            owner_signal_.notify_all();
        }
    }

    /// Releases `lock` during the work.
    void run_offer(Queue::iterator offer, std::unique_lock<std::mutex>& lock) {
        const std::shared_ptr<SharedJob> job = std::move(*offer);
        queue_.erase(offer);
        is_signalled_ = !queue_.empty();
        lock.unlock();
        job->run();
        lock.lock();
        owner_signal_.notify_all();
    }

    void run_worker() {
        while (true) {
            for (int i = 0; i < max_spin_count && !is_signalled_; ++i) {
                std::this_thread::yield();
            }
            std::unique_lock lock(mutex_);
            signal_.wait(lock, [this] { return is_signalled_.load(); });
            if (is_stopping_) {
                return;
            }
            run_offer(queue_.end() - 1, lock);
        }
    }

    std::mutex mutex_;
    std::condition_variable signal_;
    std::condition_variable owner_signal_;   ///< For threads in finish(): an offer or a completion.
    std::atomic<bool> is_signalled_ = false; ///< Spinning workers read it without the lock.
    bool is_stopping_ = false;
    Queue queue_;
    std::vector<std::thread> workers_;
};

} // namespace satl::detail
