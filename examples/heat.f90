! Heat spreading through a plate, with OpenMP and `do concurrent` on
! assumed-shape and allocatable arrays. docs/openmp.md says how to build it.
module plate
  implicit none
contains
  subroutine relax(old, new)
    real, intent(in) :: old(:, :)
    real, intent(inout) :: new(:, :)
    integer :: i, j
    !$omp parallel do collapse(2)
    do j = 2, size(old, 2) - 1
      do i = 2, size(old, 1) - 1
        new(i, j) = 0.25 * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1))
      end do
    end do
  end subroutine
end module

program heat
  use plate
  implicit none
  integer, parameter :: n = 200
  real, allocatable :: a(:, :), b(:, :)
  double precision :: total
  integer :: i, j, step

  allocate (a(n, n), b(n, n))
  do concurrent (j = 1:n, i = 1:n)
    a(i, j) = merge(100.0, 0.0, i == 1)
    b(i, j) = a(i, j)
  end do

  do step = 1, 10
    call relax(a, b)
    call relax(b, a)
  end do

  total = 0
  !$omp parallel do reduction(+:total)
  do j = 1, n
    do i = 1, n
      total = total + a(i, j)
    end do
  end do
  print '(a, f0.1)', 'total heat ', total
end program
