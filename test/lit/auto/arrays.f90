! Fortran's loops and array expressions.

! REQUIRES: flang-22
! RUN: kfe-fortran -O2 --offload-auto -Rpass-missed=kfe %s -o %t 2>&1 | FileCheck %s --check-prefix=LEFT
! RUN: env KFE_OFFLOAD=require KFE_PROFILE=%t.json %t | FileCheck %s
! RUN: %{profile} '[l["device_runs"] for l in loops] == [1, 1, 1, 1, 1, 40]'
! CHECK: 1546 23920

subroutine mirror(n, c)
  integer :: n, i, j
  real :: c(n, n)
  do j = 1, n
    do i = 1, j
      c(i, j) = i + 2 * j
      c(j, i) = c(i, j)
    end do
  end do
end subroutine

program arrays
  integer, parameter :: n = 40
  real, allocatable :: a(:, :), b(:, :)
  integer :: i, j, large
  allocate(a(n, n), b(n, n))
  call mirror(n, a)
  do j = 1, n
    do i = 1, n
      b(i, j) = a(i, j) + 1
    end do
  end do
  b = b + a
  large = count(b > 40)
  b(:, 2:n) = a(:, 1:n - 1) / 2
  ! LEFT: :[[#@LINE+2]]:{{.*}} a directive keeps it
  !dir$ novector
  do i = 1, n
    b(i, :) = b(i, :) - 20
  end do
  ! LEFT: :[[#@LINE+1]]:{{.*}} '!$omp parallel do' or -ffast-math takes it
  print '(i0, 1x, i0)', large, nint(sum(b))
end program
